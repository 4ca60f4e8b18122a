package dev.varve.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.not;

import dev.varve.job.Grain;
import dev.varve.model.Debut;
import dev.varve.model.Extract;
import dev.varve.model.Observations;
import dev.varve.model.Resources;
import dev.varve.model.Settings;
import dev.varve.model.Shared;
import dev.varve.model.Stored;
import dev.varve.model.Versions;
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
final class Comparison {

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

  static Flagged flag(
      Observations observations, Stored stored, Hashes hashes, Grain grain, Resources resources) {
    SparkSession spark = observations.rows().sparkSession();
    if (stored.versions().isEmpty()) {
      return new Flagged(observations.rows(), lit(true), Debut.ALWAYS.at(), Map.of());
    }
    if (stored.needsEveryMember()
        || stored.totals().rows() <= Settings.number(spark, WHOLE_ROWS, DEFAULT_WHOLE_ROWS)) {
      return new Flagged(observations.rows(), lit(true), earliest(observations), Map.of());
    }
    Dataset<Row> present =
        stored
            .versions()
            .orElseThrow()
            .where(not(col(Versions.DELETED)).and(not(col(Versions.INFERRED))));
    Optional<Flagged> quick =
        isNewestSnapshot(observations.extracts(), stored)
                && stored.totals().current()
                    <= Settings.number(spark, BROADCAST_MEMBERS, fitting(spark))
            ? new BroadcastComparison(hashes, resources).flag(observations, present, grain)
            : Optional.empty();
    return quick.orElseGet(
        () -> new ShuffleComparison(hashes, resources).flag(observations, present, grain));
  }

  private static Instant earliest(Observations observations) {
    Stream<Instant> times = observations.extracts().stream().map(Extract::asOf);
    if (!observations.extracts().stream().allMatch(Extract::isSnapshot)) {
      Row first = observations.rows().agg(min(Observations.AT)).first();
      times = Stream.concat(times, Stream.ofNullable(first.getInstant(0)));
    }
    return times.min(Comparator.naturalOrder()).orElseGet(Instant::now);
  }

  private static boolean isNewestSnapshot(List<Extract> extracts, Stored stored) {
    return extracts.size() == 1
        && extracts.get(0).isSnapshot()
        && !stored.hasSnapshotAfter(extracts.get(0).asOf());
  }

  private static long fitting(SparkSession spark) {
    return Math.min(Shared.smallestHeap(spark) / HEAP_PER_MEMBER, MOST_BROADCAST_MEMBERS);
  }
}
