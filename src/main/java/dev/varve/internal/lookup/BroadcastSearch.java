package dev.varve.internal.lookup;

import static dev.varve.internal.lookup.Intervals.END;
import static dev.varve.internal.lookup.Intervals.ID;
import static dev.varve.internal.lookup.Intervals.START;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.spark.SharedValue;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Sends every executor an {@link Index} of all versions, so that no fact is shuffled. */
record BroadcastSearch(SharedValue<Index> index) implements Search {

  /** Four times what a version takes on the driver while the index is built. */
  private static final long HEAP_PER_VERSION = 560;

  /** Keeps what tasks return well below Spark's default limit of 1 GB. */
  private static final long MOST_VERSIONS = 15_000_000;

  /** Whether the versions fit, and their keys can be hashed: Spark's hash blurs nested values. */
  static boolean suits(SparkSession spark, Intervals intervals, StructType key) {
    long heap = SharedValue.smallestHeap(spark);
    return SessionInternals.allowsBroadcasts(spark)
        && intervals.count() <= Math.min(heap / HEAP_PER_VERSION, MOST_VERSIONS)
        && Stream.of(key.fields()).allMatch(field -> field.dataType() instanceof AtomicType);
  }

  static BroadcastSearch of(Intervals intervals, String table) {
    Column[] key = intervals.keyColumns();
    Dataset<Row> versions =
        intervals.rows().select(half(0, key), half(1, key), col(START), col(END), col(ID));
    Index index = new Index(InternalRows.collectLongs(versions));
    Search.requireNoOverlaps(index.overlaps(), table);
    return new BroadcastSearch(SharedValue.of(versions.sparkSession(), index));
  }

  @Override
  public Dataset<Row> apply(Probe probe) {
    SharedValue<Index> shared = index;
    UDF3<Long, Long, @Nullable Long, @Nullable Long> find =
        (high, low, tick) -> tick == null ? null : shared.get().find(high, low, tick);
    Column[] key = probe.keyColumns();
    Column id = udf(find, DataTypes.LongType).apply(half(0, key), half(1, key), col(Probe.TICK));
    return probe.rows().withColumn(ID, id);
  }

  /**
   * Half of the 128 bits that stand for a key, which are too many for two to meet by chance. The
   * hash skips nulls, so each column is tagged.
   */
  private static Column half(int seed, Column[] key) {
    Stream<Column> tagged = Stream.of(key).flatMap(column -> Stream.of(column.isNull(), column));
    return xxhash64(Stream.concat(Stream.of(lit(seed)), tagged).toArray(Column[]::new));
  }
}
