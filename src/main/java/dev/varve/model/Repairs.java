package dev.varve.model;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What a repair did, or in a dry run would do.
 *
 * @param rows how many rows it mends
 * @param counts the rows of each kind that occurs; a row can be of several
 * @param listing those rows by key and start, with the kinds in {@code _repairs} and the old and
 *     new value of each column that a repair can set. It is computed from the table as it was.
 */
public record Repairs(long rows, Map<Kind, Long> counts, Dataset<Row> listing) {

  /** What can be done to a row. */
  public enum Kind {
    BACKWARD("withdrawn for an end before the start"),
    SAME_START("withdrawn for the same start as a row with a higher key"),
    OVERLAP("ended where the next version starts"),
    FLAG("flagged to agree with the end"),
    VERSION("given another version number"),
    OPERATION("given another operation"),
    CURRENT_VALUE("given the newest value in a current column");

    private final String text;

    Kind(String text) {
      this.text = text;
    }

    public String text() {
      return text;
    }
  }

  /** The counts, as an indented line for each kind. */
  public String describe() {
    return counts.entrySet().stream()
        .map(it -> String.format(Locale.ROOT, "  %,d %s", it.getValue(), it.getKey().text()))
        .collect(Collectors.joining("\n"));
  }
}
