package dev.varve.internal.spark;

import dev.varve.internal.catalyst.InternalRows;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What a load has cached or broadcast, to be freed together. */
public final class LoadCache implements AutoCloseable {

  private final SparkSession spark;
  private final Deque<Runnable> releases = new ArrayDeque<>();

  public LoadCache(SparkSession spark) {
    this.spark = spark;
  }

  /** Keeps the rows once they have been computed. If they are lost, they are computed again. */
  public Dataset<Row> cache(Dataset<Row> rows) {
    return keep(InternalRows.cache(rows));
  }

  /** Computes and caches the rows now. */
  public Dataset<Row> materialise(Dataset<Row> rows) {
    Dataset<Row> kept = cache(rows);
    InternalRows.compute(kept);
    return kept;
  }

  /**
   * The same for rows that may come out differently a second time. They are never computed again: a
   * lost executor fails the load.
   */
  public Dataset<Row> freeze(Dataset<Row> rows) {
    return keep(InternalRows.checkpoint(rows));
  }

  private Dataset<Row> keep(InternalRows.Kept kept) {
    releases.push(kept.release());
    return kept.rows();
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
