package dev.varve.lookup;

import static dev.varve.lookup.Intervals.END;
import static dev.varve.lookup.Intervals.START;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.sequence;

import java.util.function.BiFunction;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Joins each fact to the one version that covers its time, if there is one. */
record RangeJoin(Intervals intervals, Buckets buckets, boolean nullKeys) {

  private static final String BUCKET = Intervals.PREFIX + "bucket";

  /** What a version takes in a broadcast hash table, besides its key. */
  private static final long BYTES_PER_VERSION = 64;

  private static final long MOST_BROADCAST_BYTES = 1L << 30;

  /** The probe's rows with the columns of {@link Intervals}, in the facts' own session. */
  Dataset<Row> apply(Probe probe) {
    SparkSession spark = probe.rows().sparkSession();
    Column[] stored = intervals.keyColumns();
    Column[] asked = probe.keyColumns();
    Column tick = col(Probe.TICK);
    Column matches = tick.geq(col(START)).and(tick.lt(col(END)));
    for (int i = 0; i < stored.length; i++) {
      matches =
          matches.and(nullKeys ? asked[i].eqNullSafe(stored[i]) : asked[i].equalTo(stored[i]));
    }

    Dataset<Row> versions = intervals.rows();
    if (!buckets.isEmpty()) {
      BiFunction<Column[], Column, Column> bucket = buckets.function(spark);
      Column touched =
          sequence(bucket.apply(stored, col(START)), bucket.apply(stored, col(END).minus(1)));
      versions = versions.withColumn(BUCKET, explode(touched));
      matches = matches.and(bucket.apply(asked, tick).equalTo(col(BUCKET)));
    }
    return probe.rows().join(fitsInMemory(spark) ? broadcast(versions) : versions, matches, "left");
  }

  /** Facts are many and wide, so sparing them the shuffle is worth far more than Spark's 10 MB. */
  private boolean fitsInMemory(SparkSession spark) {
    if (spark.sessionState().conf().autoBroadcastJoinThreshold() < 0) {
      return false;
    }
    SparkContext context = spark.sparkContext();
    long heap = Runtime.getRuntime().maxMemory();
    if (!context.isLocal()) {
      heap = Math.min(heap, context.getConf().getSizeAsMb("spark.executor.memory", "1g") << 20);
    }
    long keyBytes = intervals.rows().select(intervals.keyColumns()).schema().defaultSize();
    long bytes = intervals.count() * (BYTES_PER_VERSION + 4 * keyBytes);
    return bytes <= Math.min(heap / 8, MOST_BROADCAST_BYTES);
  }
}
