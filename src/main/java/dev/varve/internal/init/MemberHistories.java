package dev.varve.internal.init;

import static org.apache.spark.sql.functions.approx_count_distinct;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.dense_rank;
import static org.apache.spark.sql.functions.lag;
import static org.apache.spark.sql.functions.last;
import static org.apache.spark.sql.functions.lead;
import static org.apache.spark.sql.functions.not;

import dev.varve.internal.schema.SourceBatch;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Asks what holds in each member's rows, taken in order. Each question is one Spark job. */
final class MemberHistories {

  /** The share of rows that makes a habit, in spite of damage. */
  private static final double MOST = 0.75;

  private final Dataset<Row> rows;
  private final WindowSpec member;

  /** For rows that have {@link RangeColumns#START} and {@link RangeColumns#END}. */
  MemberHistories(Dataset<Row> rows, List<StructField> key) {
    this.rows = rows;
    this.member =
        Window.partitionBy(KeyFit.member(key)).orderBy(RangeColumns.START, RangeColumns.END);
  }

  Dataset<Row> rows() {
    return rows;
  }

  boolean leadsWith(StructField column) {
    StructType values = (StructType) rows.schema().apply(SourceBatch.VALUES).dataType();
    return values.fieldIndex(column.name()) == 0;
  }

  Column before(Column value) {
    return lag(value, 1).over(member);
  }

  Column newest(Column value) {
    return last(value).over(whole());
  }

  private WindowSpec whole() {
    return member.rowsBetween(Window.unboundedPreceding(), Window.unboundedFollowing());
  }

  /** Doubled rows share a number. */
  Column number() {
    return dense_rank().over(member);
  }

  Column isLater() {
    return col(RangeColumns.START).gt(before(col(RangeColumns.START)));
  }

  /** Whether a row is the last of a member that has no open one. */
  Column isGone() {
    Column present = bool_or(RangeColumns.isOpen()).over(whole());
    return lead(RangeColumns.START, 1).over(member).isNull().and(not(present));
  }

  /** Whether any of the columns differs from the version before. */
  Column changes(List<StructField> columns) {
    Column content = KeySearch.content(columns);
    return isLater().and(content.notEqual(before(content)));
  }

  /** Whether few rows share a value. */
  boolean isDistinct(StructField column) {
    Column distinct = approx_count_distinct(Proposal.value(column));
    return rows.agg(distinct.geq(functions.count("*").multiply(MOST)))
        .as(Encoders.BOOLEAN())
        .first();
  }

  boolean any(Column condition) {
    return count(List.of(condition)).get(0) > 0;
  }

  /** Whether a condition holds in most of some rows, of which there may be none. */
  boolean mostly(Column condition, Column among) {
    return share(condition, among).orElse(1) >= MOST;
  }

  /** The same, where there must be some. */
  boolean evidently(Column condition, Column among) {
    return share(condition, among).orElse(0) >= MOST;
  }

  OptionalDouble share(Column condition, Column among) {
    List<Long> counts = count(List.of(condition.and(among), among));
    return counts.get(1) == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of((double) counts.get(0) / counts.get(1));
  }

  /** The rows that meet each condition. */
  List<Long> count(List<Column> conditions) {
    Column[] counts =
        IntStream.range(0, conditions.size())
            .mapToObj(i -> count_if(col("met").getItem(i)))
            .toArray(Column[]::new);
    return rows.select(array(conditions.toArray(Column[]::new)).as("met"))
        .select(array(counts))
        .first()
        .getList(0);
  }
}
