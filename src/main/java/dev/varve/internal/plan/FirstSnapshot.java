package dev.varve.internal.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.spark_partition_id;

import dev.varve.internal.history.Outcome;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.plan.member.PlanContext;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.spark.InWriteCheck;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/**
 * The first load of one clean snapshot, where every row is simply a new member. Only key hashes are
 * shuffled, and the rows go straight from the source to the table.
 */
record FirstSnapshot(PlanContext brief, Hashes hashes) {

  /** The bucket that gets each partition's number and then its count of rows, not key hashes. */
  private static final int COUNTS = -1;

  /** Returns nothing if the rows need sorting out: some are bad, or some member occurs twice. */
  Optional<Draft> draft(SourceBatch observations) {
    if (brief.extracts().size() != 1 || !brief.extracts().get(0).isSnapshot()) {
      return Optional.empty();
    }
    Map<Integer, long[]> survey = survey(observations.rows());
    long[] counts = survey.getOrDefault(COUNTS, new long[0]);
    if (survey.keySet().stream().anyMatch(bucket -> bucket != COUNTS)) {
      return Optional.empty();
    }
    SortedMap<Integer, Long> sizes = new TreeMap<>();
    for (int i = 0; i < counts.length; i += 2) {
      sizes.put((int) counts[i], counts[i + 1]);
    }

    Extract snapshot = brief.extracts().get(0);
    Tally tally = brief.emptyTally();
    tally.inserts = sizes.values().stream().mapToLong(Long::longValue).sum();
    tally.gained = tally.inserts;
    tally.extracts.get(0).rows = tally.inserts;
    tally.extracts.get(0).count(Outcome.ADDED, tally.inserts);

    // The write reads the source again, and must find the files that were surveyed.
    Dataset<Row> rows =
        observations
            .rows()
            .where(
                InWriteCheck.onOwnFiles(
                    observations.rows().sparkSession(), observations.unchanged()))
            .withColumn("place", KeyRanges.place());
    Dataset<Row> versions =
        new FirstVersions(brief.rules(), brief.shape())
            .of(
                rows,
                KeyRanges.key(0, sizes, spark_partition_id(), col("place")),
                brief.rules().grain().tick(snapshot.asOf()),
                false);
    return Optional.of(new Draft(versions, Optional.empty(), Optional.empty(), tally));
  }

  /**
   * The bucket of {@link #COUNTS}, and any in which a key hash occurs twice, as that of a bad row
   * is made to. Hashes travel in arrays, which takes a third of the time of an aggregation.
   */
  private Map<Integer, long[]> survey(Dataset<Row> rows) {
    JavaRDD<InternalRow> keys =
        rows.select(hashes.key(), col(SourceBatch.PROBLEM).isNotNull())
            .queryExecution()
            .toRdd()
            .toJavaRDD();
    int buckets =
        Math.max(
            keys.getNumPartitions(),
            rows.sparkSession().sessionState().conf().numShufflePartitions());
    return keys.mapPartitionsToPair(partition -> scatter(partition, buckets))
        .groupByKey(buckets)
        .mapValues(FirstSnapshot::joined)
        .filter(bucket -> bucket._1() == COUNTS || repeats(bucket._2()))
        .mapToPair(
            bucket -> bucket._1() == COUNTS ? bucket : new Tuple2<>(bucket._1(), new long[0]))
        .collectAsMap();
  }

  private static Iterator<Tuple2<Integer, long[]>> scatter(
      Iterator<InternalRow> rows, int buckets) {
    List<LongStream.Builder> hashes = Stream.generate(LongStream::builder).limit(buckets).toList();
    long seen = 0;
    for (; rows.hasNext(); seen++) {
      InternalRow row = rows.next();
      LongStream.Builder bucket = hashes.get(Math.floorMod(row.getLong(0), buckets));
      bucket.add(row.getLong(0));
      if (row.getBoolean(1)) {
        bucket.add(row.getLong(0));
      }
    }
    long[] count = {TaskContext.getPartitionId(), seen};
    return IntStream.range(COUNTS, buckets)
        .mapToObj(i -> new Tuple2<>(i, i == COUNTS ? count : hashes.get(i).build().toArray()))
        .iterator();
  }

  private static long[] joined(Iterable<long[]> parts) {
    return StreamSupport.stream(parts.spliterator(), false).flatMapToLong(Arrays::stream).toArray();
  }

  private static boolean repeats(long[] hashes) {
    Arrays.sort(hashes);
    return IntStream.range(1, hashes.length).anyMatch(i -> hashes[i] == hashes[i - 1]);
  }
}
