package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.bit_or;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lead;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.shiftright;
import static org.apache.spark.sql.functions.try_sum;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;

/**
 * Flags the members whose ranges differ from their stored versions, by one sum for each member.
 *
 * <p>A range adds a hash of its values and its start, and takes away one of its values and its end.
 * A version does the opposite. So equal neighbours weigh as much as the one version that they form,
 * and the sum is zero if both sides tell the same history.
 */
record RangeComparison(Sides sides, TimelineRules rules) implements Comparison {

  /** A source with fewer rows than this share of the table's is planned without a look. */
  private static final double FEW = 0.02;

  /** Leaves room for the sum of some hundred hashes. One that overflows flags its member. */
  private static final int SPARE_BITS = 6;

  private static final String MEMBER = "member";
  private static final String WEIGHT = "weight";

  /** The bits {@link #LISTED} and {@link #DOUBTFUL}. */
  private static final String MARKS = "marks";

  private static final int LISTED = 1;
  private static final int DOUBTFUL = 2;

  @Override
  public Optional<Differences> compare() {
    Dataset<Row> rows = sides.source().rows();
    Column member = sides.hashes().key();
    long count = rows.count();
    boolean few = count < FEW * sides.stored().totals().rows();
    Dataset<Row> differing = few ? rows.select(member.as(MEMBER)) : changedMembers();
    Optional<Dataset<Row>> held = held().map(it -> it.select(member));
    Dataset<Row> members = held.map(differing::union).orElse(differing);
    if (few && held.isEmpty()) {
      return Optional.of(new Differences.Flagged(rows, among(members, count), Map.of()));
    }
    members = sides.cache().cache(members);
    Column flagged = among(members, members.count());
    return Optional.of(
        new Differences.Flagged(
            rows.where(flagged), flagged, Map.of(0, rows.where(not(flagged)).count())));
  }

  private Column among(Dataset<Row> members, long count) {
    return KeyFilter.of(members, col(MEMBER), count).test(sides.cache(), sides.hashes().key());
  }

  /** What is held of a member must be handed on from load to load, even if none lists it. */
  private Optional<Dataset<Row>> held() {
    return sides
        .stored()
        .firstDue()
        .flatMap(sides.stored().eventsSince())
        .map(it -> it.where(col(EventColumns.KIND).equalTo(EventColumns.Kind.HELD.name())));
  }

  private Dataset<Row> changedMembers() {
    Column same = col(WEIGHT).eqNullSafe(0).and(col(MARKS).equalTo(LISTED));
    return ranges()
        .union(versions())
        .groupBy(MEMBER)
        .agg(try_sum(col(WEIGHT)).as(WEIGHT), bit_or(col(MARKS)).as(MARKS))
        .where(col(MARKS).bitwiseAND(LISTED).equalTo(LISTED).and(not(same)))
        .select(MEMBER);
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
    return narrow.select(
        col(MEMBER),
        weight(
            grain.tick(start),
            when(not(rules.holds(end)).and(end.isNotNull()), grain.tick(end))
                .otherwise(VersionColumns.OPEN)),
        when(doubtful, LISTED | DOUBTFUL).otherwise(LISTED).as(MARKS));
  }

  private Dataset<Row> versions() {
    return sides
        .presentVersions()
        .where(Validity.stored().isLive())
        .select(
            sides.hashes().key().as(MEMBER),
            weight(col(VersionColumns.END), col(VersionColumns.START)),
            when(col(VersionColumns.HASH).isNull(), DOUBTFUL).otherwise(0).as(MARKS));
  }

  private static Column weight(Column added, Column takenAway) {
    UnaryOperator<Column> edge =
        tick -> shiftright(xxhash64(col(VersionColumns.HASH), tick), SPARE_BITS);
    return edge.apply(added).minus(edge.apply(takenAway)).as(WEIGHT);
  }
}
