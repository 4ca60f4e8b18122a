package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lead;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;

/**
 * Flags the members whose ranges differ from their stored versions, by one sum for each member.
 *
 * <p>A range adds a hash of its values and its start, and takes away one of its values and its end.
 * A version does the opposite. So equal neighbours weigh as much as the one version that they form,
 * and the sum is zero if both sides tell the same history. {@link Imbalance} needs no shuffle to
 * tell.
 */
record RangeComparison(Sides sides, TimelineRules rules) implements Comparison {

  /** A source with fewer rows than this share of the table's is planned without a look. */
  private static final double FEW = 0.02;

  private static final String MEMBER = "member";

  @Override
  public Optional<Differences> compare() {
    Dataset<Row> rows = sides.source().rows();
    Column member = sides.hashes().key();
    Optional<Dataset<Row>> held = held().map(it -> it.select(member.as(MEMBER)));
    long all = InternalRows.compute(rows);
    long stored = sides.stored().totals().rows();
    long flagged = all;
    if (all >= FEW * stored) {
      Dataset<Row> terms = inFewParts(ranges()).union(inFewParts(versions()));
      terms =
          held.map(it -> inFewParts(it).select(terms(lit(true), lit(0L), lit(0L))))
              .map(terms::union)
              .orElse(terms);
      rows =
          sides
              .cache()
              .cache(
                  rows.where(Imbalance.test(terms, Math.max(all, stored), member, sides.cache())));
      flagged = InternalRows.compute(rows);
    }
    // The members that the source does not list are unbalanced too, but need no look.
    Dataset<Row> members = rows.select(member.as(MEMBER));
    KeyFilter filter =
        held.isEmpty()
            ? KeyFilter.of(members, col(MEMBER), flagged)
            : KeyFilter.of(sides.cache().cache(members.union(held.get())), col(MEMBER));
    return Optional.of(
        new Differences.Flagged(
            rows, filter.test(sides.cache(), member), Map.of(0, all - flagged)));
  }

  /** Each task fills counters of its own. */
  private Dataset<Row> inFewParts(Dataset<Row> rows) {
    return rows.coalesce(sides.spark().sparkContext().defaultParallelism());
  }

  /** What is held of a member must be handed on from load to load, even if none lists it. */
  private Optional<Dataset<Row>> held() {
    return sides
        .stored()
        .firstDue()
        .flatMap(sides.stored().eventsSince())
        .map(it -> it.where(col(EventColumns.KIND).equalTo(EventColumns.Kind.HELD.name())));
  }

  private Dataset<Row> ranges() {
    Column start = col(SourceBatch.AT);
    Column end = col(SourceBatch.UNTIL);
    Dataset<Row> narrow =
        sides
            .source()
            .rows()
            .select(
                sides.hashes().key().as(MEMBER),
                sides.sourceHash().as(VersionColumns.HASH),
                start,
                rules.end(end).as(SourceBatch.UNTIL));
    if (rules.ranges().to() == null) {
      narrow =
          narrow.withColumn(
              SourceBatch.UNTIL, lead(start, 1).over(Window.partitionBy(MEMBER).orderBy(start)));
    }
    Grain grain = sides.grain();
    Column backwards =
        rules.ranges().to() == null || rules.inclusive() ? end.leq(start) : end.lt(start);
    Column doubtful =
        col(VersionColumns.HASH)
            .isNull()
            .or(backwards)
            .or(rules.holds(start))
            .or(rules.awaits(end));
    Column shownEnd =
        when(not(rules.holds(end)).and(end.isNotNull()), grain.tick(end))
            .otherwise(VersionColumns.OPEN);
    return narrow.select(terms(doubtful, edge(grain.tick(start)), edge(shownEnd)));
  }

  private Dataset<Row> versions() {
    return sides
        .presentVersions()
        .where(Validity.stored().isLive())
        .withColumn(MEMBER, sides.hashes().key())
        .select(terms(lit(false), edge(col(VersionColumns.END)), edge(col(VersionColumns.START))));
  }

  /** A doubtful row adds what nothing takes away. So does a version without a hash. */
  private static Column[] terms(Column doubtful, Column added, Column takenAway) {
    return new Column[] {
      col(MEMBER), when(doubtful, xxhash64(col(MEMBER))).otherwise(added), takenAway
    };
  }

  private static Column edge(Column tick) {
    return xxhash64(col(MEMBER), col(VersionColumns.HASH), tick);
  }
}
