package dev.varve.internal.init;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.lag;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.posexplode;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.text.UsualName;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.types.StructField;

/**
 * How well rows with ranges line up as histories, if these columns identify a member. Too narrow a
 * key makes overlaps, and too wide a one breaks histories apart.
 *
 * @param later the rows that follow another of their member, doubled ones aside
 * @param adjoining of those, the ones that start where it ends, or up to a day after
 * @param abutting the ones that start just where it ends
 * @param conflicts the ones that overlap it, and have other values
 * @param ended the rows that have an end
 * @param hasNulls whether a part of it is null in a member's row
 */
record KeyFit(
    List<StructField> columns,
    long members,
    long later,
    long adjoining,
    long abutting,
    long conflicts,
    long ended,
    boolean hasNulls) {

  /** A day on which the clocks go back. */
  static final long DAY = TimeUnit.HOURS.toMicros(25);

  /**
   * Measures several keys in one shuffle of their hashes.
   *
   * @param ofMember false in a row such as the unknown member's, which may well have no key
   */
  static List<KeyFit> measure(
      Dataset<Row> rows, List<List<StructField>> keys, Column content, Column ofMember) {
    if (keys.isEmpty()) {
      return List.of();
    }
    Column[] hashes = keys.stream().map(KeyFit::member).toArray(Column[]::new);
    Column[] nulls = keys.stream().map(it -> ofMember.and(anyNull(it))).toArray(Column[]::new);
    Column start = col(RangeColumns.START);
    Column end = col(RangeColumns.END);
    WindowSpec member = Window.partitionBy("key", "member").orderBy(start, end, col("content"));
    Column gap = col("gap");
    Column doubled = gap.lt(0).and(col("same"));
    return rows
        .select(
            posexplode(array(hashes)).as(new String[] {"key", "member"}),
            start,
            end,
            content.as("content"),
            array(nulls).as("nulls"))
        .select(
            col("key"),
            end,
            col("nulls").apply(col("key")).as("null"),
            start.minus(lag(end, 1).over(member)).as("gap"),
            col("content").equalTo(lag("content", 1).over(member)).as("same"))
        .groupBy("key")
        .agg(
            count_if(gap.isNull()).as("members"),
            count_if(gap.isNotNull().and(not(doubled))).as("later"),
            count_if(gap.between(0, DAY)).as("adjoining"),
            count_if(gap.equalTo(0)).as("abutting"),
            count_if(gap.lt(0).and(not(doubled))).as("conflicts"),
            count_if(not(RangeColumns.isOpen())).as("ended"),
            count_if(col("null")).gt(0).as("null"))
        .collectAsList()
        .stream()
        .sorted(Comparator.comparing(it -> it.<Integer>getAs("key")))
        .map(
            it ->
                new KeyFit(
                    keys.get(it.<Integer>getAs("key")),
                    it.getAs("members"),
                    it.getAs("later"),
                    it.getAs("adjoining"),
                    it.getAs("abutting"),
                    it.getAs("conflicts"),
                    it.getAs("ended"),
                    it.getAs("null")))
        .toList();
  }

  private static Column anyNull(List<StructField> key) {
    return key.stream().map(it -> Proposal.value(it).isNull()).reduce(Column::or).orElseThrow();
  }

  /** Equal in the rows of one member and export. */
  static Column member(List<StructField> key) {
    return xxhash64(
        Stream.concat(Stream.of(col(SourceBatch.EXTRACT)), key.stream().map(Proposal::value))
            .toArray(Column[]::new));
  }

  /** Whether so many rows that contradict others can be damage, rather than other members. */
  static boolean isDamage(long conflicts, long rows) {
    return conflicts <= Math.max(3, rows / 4) && conflicts * 2 < rows;
  }

  boolean isPossible() {
    return isDamage(conflicts, members + later);
  }

  boolean isKeyLike() {
    return columns.stream().allMatch(KeySearch::isKeyLike);
  }

  /** The same, but a part may say whose numbering the others follow, as in shop and customer_no. */
  boolean isNamedLikeKey() {
    return columns.stream().anyMatch(KeySearch::isKeyLike)
        && columns.stream().allMatch(it -> KeySearch.isKeyLike(it) || UsualName.NAMESPACE.fits(it));
  }

  /** Whether most rows that end have a next version. */
  boolean explainsEnds() {
    return adjoining * 2 > ended;
  }

  /** Whether members have several versions, by more than chance. */
  boolean showsHistory() {
    return adjoining > conflicts || (later > 2 * conflicts && isKeyLike());
  }

  /** Whether what {@code other} takes for damage would be sound here, at next to no cost. */
  boolean explains(KeyFit other) {
    return conflicts < other.conflicts
        && (adjoining >= other.adjoining
            || (adjoining >= 0.99 * other.adjoining && conflicts * 2 <= other.conflicts));
  }

  List<String> names() {
    return columns.stream().map(StructField::name).toList();
  }
}
