package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.bit_xor;
import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.filter;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Compares any number of snapshots, late or not, with what the table shows for their times. Only
 * hashes are shuffled; a second read of the source fetches the flagged members' rows.
 *
 * <p>Each snapshot row is a credit and each stored state a debit. A member whose account does not
 * balance is new, changed, absent or duplicated in some snapshot. A change always flags its member.
 */
record ShuffleComparison(Hashes hashes, LoadCache resources) {

  private static final String MEMBER = "member";
  private static final String SIGN = "sign";
  private static final String PRINT = "print";
  private static final String CERTAIN = "certain";
  private static final String TICK = "tick";

  Flagged flag(SourceBatch observations, Dataset<Row> present, Grain grain) {
    List<Extract> extracts = observations.extracts();
    long[] ticks =
        extracts.stream()
            .filter(Extract::isSnapshot)
            .mapToLong(e -> grain.tick(e.asOf()))
            .toArray();
    Dataset<Row> rows = observations.rows();
    Column isChange = col(SourceBatch.EXTRACT).geq(ticks.length);

    Dataset<Row> members =
        ticks.length == 0
            ? rows.select(hashes.key().as(MEMBER), col(SourceBatch.AT))
            : resources.materialise(unbalanced(rows, isChange, present, ticks));
    Row survey = members.agg(count("*"), min(SourceBatch.AT)).first();
    Column flagged =
        KeyFilter.of(members, col(MEMBER), survey.getLong(0)).test(resources, hashes.key());

    Instant earliest = survey.isNullAt(1) ? Instant.now() : survey.getInstant(1);
    if (ticks.length == 0) {
      return new Flagged(rows, flagged, earliest, Map.of());
    }
    Instant oldestSnapshot = extracts.get(0).asOf();
    return new Flagged(
        rows.where(flagged),
        flagged,
        earliest.isBefore(oldestSnapshot) ? earliest : oldestSnapshot,
        rowsByExtract(rows.where(not(flagged))));
  }

  private Dataset<Row> unbalanced(
      Dataset<Row> rows, Column isChange, Dataset<Row> present, long[] ticks) {
    Column tick = when(isChange, 0L).otherwise(lit(ticks).apply(col(SourceBatch.EXTRACT)));
    Dataset<Row> credits =
        rows.select(
            hashes.key().as(MEMBER),
            lit(1).as(SIGN),
            xxhash64(hashes.values(), tick).as(PRINT),
            isChange.or(col(SourceBatch.PROBLEM).isNotNull()).as(CERTAIN),
            when(isChange, col(SourceBatch.AT)).as(SourceBatch.AT));
    Dataset<Row> debits =
        statesAt(ticks, present)
            .select(
                hashes.key(),
                lit(-1),
                xxhash64(col(VersionColumns.HASH), col(TICK)),
                lit(false),
                lit(null));
    return credits
        .union(debits)
        .groupBy(MEMBER)
        .agg(
            sum(SIGN)
                .notEqual(0)
                .or(bit_xor(col(PRINT)).notEqual(0))
                .or(bool_or(col(CERTAIN)))
                .as(CERTAIN),
            min(SourceBatch.AT).as(SourceBatch.AT))
        .where(col(CERTAIN));
  }

  /** Each version once for every tick that it covers. */
  private static Dataset<Row> statesAt(long[] ticks, Dataset<Row> versions) {
    Dataset<Row> near = versions.where(covers(lit(ticks[ticks.length - 1]), lit(ticks[0])));
    return ticks.length == 1
        ? near.withColumn(TICK, lit(ticks[0]))
        : near.withColumn(TICK, explode(filter(lit(ticks), tick -> covers(tick, tick))));
  }

  private static Column covers(Column startsBy, Column endsAfter) {
    return col(VersionColumns.START).leq(startsBy).and(col(VersionColumns.END).gt(endsAfter));
  }

  /** This reads the keys alone. */
  private static Map<Integer, Long> rowsByExtract(Dataset<Row> rows) {
    return rows.select(SourceBatch.EXTRACT)
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(row -> row.getInt(0))
        .countByValue();
  }
}
