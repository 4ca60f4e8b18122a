package dev.varve.internal.schema;

import java.util.Arrays;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The rows that a load writes, addressed by surrogate key.
 *
 * @param rows the columns of {@link VersionColumns} as they are to be stored, and {@link #ACTION}
 */
public record ChangeSet(Dataset<Row> rows, Shape shape, long inserts, long updates, long removes) {

  /** String: {@link #INSERT}, {@link #UPDATE} or {@link #REMOVE}. */
  public static final String ACTION = "action";

  public static final String INSERT = "insert";
  public static final String UPDATE = "update";
  public static final String REMOVE = "remove";

  /** The same with one more row to insert, or else to update. */
  public ChangeSet plus(Dataset<Row> row, boolean insert) {
    Column[] columns = Arrays.stream(rows.columns()).map(row::col).toArray(Column[]::new);
    return new ChangeSet(
        rows.union(row.select(columns)),
        shape,
        inserts + (insert ? 1 : 0),
        updates + (insert ? 0 : 1),
        removes);
  }

  public boolean isEmpty() {
    return inserts + updates + removes == 0;
  }
}
