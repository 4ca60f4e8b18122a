package dev.varve.internal.table;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lead;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.LooseEnds;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;

/**
 * What a row's neighbours in its member's history say about it. Withdrawn rows are no neighbours.
 *
 * @param start a tick, as is {@code end}
 */
public record VersionWindow(List<Column> key, Column start, Column end) {

  /** A row's place in the history, from 1. */
  public Column place() {
    return row_number().over(history());
  }

  /** The start of the next version, or {@link VersionColumns#OPEN}. */
  public Column nextStart() {
    return coalesce(
        lead(when(live(), start), 1, null, true).over(history()), lit(VersionColumns.OPEN));
  }

  /** The latest end among the versions before, or null in the first. */
  public Column endBefore() {
    return max(when(live(), end)).over(history().rowsBetween(Window.unboundedPreceding(), -1));
  }

  /** Whether a row overlaps one that starts no later. */
  public Column overlapsEarlier() {
    return overlaps(new Validity(lit(Long.MIN_VALUE), endBefore()));
  }

  public Column overlaps() {
    return overlapsEarlier().or(overlaps(new Validity(nextStart(), lit(VersionColumns.OPEN))));
  }

  private Column overlaps(Validity others) {
    return coalesce(live().and(new Validity(start, end).overlaps(others)), lit(false));
  }

  /** The end, as {@link LooseEnds} reads it in the rows that are inherited. */
  public Column meantEnd(Grain grain, Column inherited) {
    LooseEnds ends = new LooseEnds(grain);
    UDF3<Long, Long, Long, Long> meant = (from, to, next) -> ends.meant(from, to, next);
    return when(inherited.and(live()), udf(meant, LongType).apply(start, end, nextStart()))
        .otherwise(end);
  }

  /**
   * Drops the rows that yield where they overlap, and closes the slivers that another tool left.
   *
   * @param inherited the name of a boolean column, as is {@code yields}
   * @param endName the column that takes the ends
   */
  public Dataset<Row> asMeant(
      Dataset<Row> rows, Grain grain, String inherited, String yields, String endName) {
    return rows.withColumn(yields, col(yields).and(overlaps()))
        .where(not(col(yields)))
        .withColumn(endName, meantEnd(grain, col(inherited)));
  }

  private Column live() {
    return new Validity(start, end).isLive();
  }

  private WindowSpec history() {
    return Window.partitionBy(key.toArray(Column[]::new)).orderBy(start, end);
  }
}
