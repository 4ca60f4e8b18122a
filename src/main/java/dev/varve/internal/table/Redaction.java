package dev.varve.internal.table;

import static dev.varve.internal.text.ColumnNames.quote;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.text.ColumnNames;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Takes values out of some rows of a sibling table. Delta logs the condition of an UPDATE with its
 * literals, so the rows are picked beforehand, and a MERGE that names only columns finds them.
 */
public record Redaction(DeltaStore table) {

  private static final String NEW = "_varve_new_";

  private static final String DEFAULTS = "spark.databricks.delta.properties.defaults.";
  private static final String INDEXED = "dataSkippingNumIndexedCols";

  /** The settings under which a new table gets statistics on its first column only. */
  public static final Map<String, String> NEW_TABLE = Map.of(DEFAULTS + INDEXED, "1");

  /**
   * The same for so many leading columns, in a table that takes any names. It gets no change data
   * feed, which would keep what is taken out.
   */
  public static Map<String, String> newTableOfAnyColumns(int indexed) {
    return Map.of(
        DEFAULTS + INDEXED, Integer.toString(indexed),
        DEFAULTS + "columnMapping.mode", "name",
        DEFAULTS + "enableChangeDataFeed", "false");
  }

  /**
   * Makes one commit, unless there are no rows.
   *
   * @param rows some of the table's, with all of its columns and perhaps more
   * @param values by column, as expressions over those rows
   */
  public void apply(Dataset<Row> rows, Map<String, Column> values) {
    String[] columns = table.read().columns();
    Dataset<Row> source = rows;
    for (Map.Entry<String, Column> value : values.entrySet()) {
      source = source.withColumn(NEW + value.getKey(), value.getValue());
    }
    if (source.isEmpty()) {
      return;
    }
    Column same =
        Arrays.stream(columns)
            .map(it -> col("stored." + quote(it)).eqNullSafe(col("picked." + quote(it))))
            .reduce(lit(true), Column::and);
    table
        .delta()
        .as("stored")
        .merge(source.dropDuplicates(columns).as("picked"), same)
        .whenMatched()
        .update(
            values.keySet().stream()
                .collect(Collectors.toMap(it -> it, it -> col("picked." + NEW + it))))
        .execute();
  }

  /**
   * Sets cells to null, and rewrites only the files in which one of them has a value.
   *
   * @param source rows of which at most one {@code matches} each of the table's
   * @param cells by column, true where it is blanked
   */
  public void blank(Dataset<Row> source, Column matches, Map<String, Column> cells) {
    Map<String, Column> values = new LinkedHashMap<>();
    Column filled = lit(false);
    for (Map.Entry<String, Column> cell : cells.entrySet()) {
      Column value = ColumnNames.column(cell.getKey());
      values.put(quote(cell.getKey()), when(not(cell.getValue()), value));
      filled = filled.or(cell.getValue().and(value.isNotNull()));
    }
    if (!values.isEmpty()) {
      table.delta().merge(source, matches).whenMatched(filled).update(values).execute();
    }
  }

  /** Gives an older table the statistics of a {@link #NEW_TABLE}, for the files to come. */
  public void limitStatistics() {
    if (!table.properties().containsKey("delta." + INDEXED)) {
      table.setProperties(Map.of("delta." + INDEXED, "1"));
    }
  }
}
