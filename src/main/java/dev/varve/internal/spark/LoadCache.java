package dev.varve.internal.spark;

import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.storage.StorageLevel;

/** What a load has cached or broadcast, to be freed together. */
public final class LoadCache implements AutoCloseable {

  private final SparkSession spark;
  private final Deque<Runnable> releases = new ArrayDeque<>();

  public LoadCache(SparkSession spark) {
    this.spark = spark;
  }

  /**
   * Keeps the rows once they have been computed. Unlike a local checkpoint this keeps their
   * lineage, so it survives a lost executor. Unlike {@code Dataset.persist} it is unknown to the
   * session's cache manager, which would drop or rebuild it whenever the table that it came from
   * changes.
   */
  public JavaRDD<InternalRow> cache(Dataset<Row> rows) {
    JavaRDD<InternalRow> kept =
        rows.queryExecution()
            .toRdd()
            .toJavaRDD()
            .map(InternalRow::copy)
            .persist(StorageLevel.MEMORY_AND_DISK());
    releases.push(() -> kept.unpersist(false));
    return kept;
  }

  /** The cached rows of a DataFrame as one again. */
  public static Dataset<Row> frame(JavaRDD<InternalRow> cached, Dataset<Row> of) {
    return of.queryExecution()
        .sparkSession()
        .internalCreateDataFrame(cached.rdd(), of.schema(), false);
  }

  /** Computes and caches the rows now. */
  public Dataset<Row> materialise(Dataset<Row> rows) {
    JavaRDD<InternalRow> kept = cache(rows);
    kept.count();
    return frame(kept, rows);
  }

  /**
   * The same for rows that may come out differently a second time. They are never computed again: a
   * lost executor fails the load.
   */
  public Dataset<Row> freeze(Dataset<Row> rows) {
    Dataset<Row> copy = rows.localCheckpoint(true);
    RDD<InternalRow> kept = ((LogicalRDD) copy.queryExecution().logical()).rdd();
    releases.push(() -> kept.unpersist(false));
    return copy;
  }

  public <T> SharedValue<T> broadcast(T value) {
    SharedValue<T> shared = SharedValue.of(spark, value);
    releases.push(shared::destroy);
    return shared;
  }

  public void onClose(Runnable release) {
    releases.push(release);
  }

  @Override
  public void close() {
    while (!releases.isEmpty()) {
      releases.pop().run();
    }
  }
}
