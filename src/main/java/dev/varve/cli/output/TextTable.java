package dev.varve.cli.output;

import dev.varve.internal.text.Wording;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** Aligned columns for a terminal. Each row stays on one line, and long cells are cut. */
public final class TextTable {

  private static final int CELL_LENGTH = 48;
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]");

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  public TextTable(List<String> header) {
    widths = new int[header.size()];
    add(header);
  }

  public void add(List<? extends @Nullable String> cells) {
    List<String> row = new ArrayList<>();
    for (String cell : cells) {
      String shown = shown(cell);
      widths[row.size()] = Math.max(widths[row.size()], Utils.stringHalfWidth(shown));
      row.add(shown);
    }
    rows.add(row);
  }

  static String shown(@Nullable String cell) {
    return cell == null ? "null" : Wording.shorten(printable(cell), CELL_LENGTH);
  }

  /** Writes out the characters that would break a line or steer the terminal. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text.replace("\n", "\\n").replace("\t", "\\t"))
        .replaceAll(it -> Matcher.quoteReplacement("\\u%04x".formatted(it.group().codePointAt(0))));
  }

  @Override
  public String toString() {
    List<List<String>> lines = new ArrayList<>(rows);
    lines.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
    return lines.stream().map(this::line).collect(Collectors.joining("\n"));
  }

  private String line(List<String> cells) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < cells.size(); i++) {
      line.append(cells.get(i))
          .append(" ".repeat(widths[i] - Utils.stringHalfWidth(cells.get(i)) + 2));
    }
    return line.toString().stripTrailing();
  }
}
