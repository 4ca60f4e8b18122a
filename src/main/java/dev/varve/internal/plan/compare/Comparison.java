package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.not;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.spark.SharedValue;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Flags the members that a load may change, in the cheapest way that the table's size allows. */
public final class Comparison {

  /** Up to this many stored rows, flagging would cost more than planning every member. */
  static final String WHOLE_ROWS = "spark.varve.compare.wholeRows";

  /** Up to this many current members, their hashes are broadcast instead of shuffled. */
  static final String BROADCAST_MEMBERS = "spark.varve.compare.broadcastMembers";

  private static final long DEFAULT_WHOLE_ROWS = 10_000;

  /** An index takes 20 bytes a member, and is copied a few times on its way to the executors. */
  private static final long HEAP_PER_MEMBER = 128;

  /** Keeps what is collected well under Spark's default limit on results, 1 GB. */
  private static final long MOST_BROADCAST_MEMBERS = 30_000_000;

  private Comparison() {}

  public static Flagged flag(
      SourceBatch observations,
      StoredDimension stored,
      Hashes hashes,
      Grain grain,
      LoadCache resources) {
    SparkSession spark = observations.rows().sparkSession();
    if (stored.versions().isEmpty()) {
      return new Flagged(observations.rows(), lit(true), FirstSeen.ALWAYS.at(), Map.of());
    }
    if (stored.needsEveryMember()
        || stored.totals().rows() <= ScopedConf.number(spark, WHOLE_ROWS, DEFAULT_WHOLE_ROWS)) {
      return new Flagged(observations.rows(), lit(true), earliest(observations), Map.of());
    }
    Dataset<Row> present =
        stored
            .versions()
            .orElseThrow()
            .where(not(col(VersionColumns.DELETED)).and(not(col(VersionColumns.INFERRED))));
    Optional<Flagged> quick =
        isNewestSnapshot(observations.extracts(), stored)
                && stored.totals().current()
                    <= ScopedConf.number(spark, BROADCAST_MEMBERS, fitting(spark))
            ? new BroadcastComparison(hashes, resources).flag(observations, present, grain)
            : Optional.empty();
    return quick.orElseGet(
        () -> new ShuffleComparison(hashes, resources).flag(observations, present, grain));
  }

  private static Instant earliest(SourceBatch observations) {
    Stream<Instant> times = observations.extracts().stream().map(Extract::asOf);
    if (!observations.extracts().stream().allMatch(Extract::isSnapshot)) {
      Row first = observations.rows().agg(min(SourceBatch.AT)).first();
      times = Stream.concat(times, Stream.ofNullable(first.getInstant(0)));
    }
    return times.min(Comparator.naturalOrder()).orElseGet(Instant::now);
  }

  private static boolean isNewestSnapshot(List<Extract> extracts, StoredDimension stored) {
    return extracts.size() == 1
        && extracts.get(0).isSnapshot()
        && !stored.hasSnapshotAfter(extracts.get(0).asOf());
  }

  private static long fitting(SparkSession spark) {
    return Math.min(SharedValue.smallestHeap(spark) / HEAP_PER_MEMBER, MOST_BROADCAST_MEMBERS);
  }
}
