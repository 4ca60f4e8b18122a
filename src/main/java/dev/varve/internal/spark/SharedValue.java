package dev.varve.internal.spark;

import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A broadcast value that can be asked for once a row. {@link Broadcast#value} takes a lock. */
public final class SharedValue<T> implements Serializable {

  private static final long serialVersionUID = 1L;

  private final Broadcast<T> broadcast;
  private transient @Nullable T value;

  private SharedValue(Broadcast<T> broadcast) {
    this.broadcast = broadcast;
  }

  /** Broadcasts a value. Spark frees it once nothing refers to it. */
  public static <T> SharedValue<T> of(SparkSession spark, T value) {
    return new SharedValue<>(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(value));
  }

  /** The bytes of the smallest heap that a broadcast must fit in. */
  public static long smallestHeap(SparkSession spark) {
    SparkContext context = spark.sparkContext();
    long driver = Runtime.getRuntime().maxMemory();
    return context.isLocal()
        ? driver
        : Math.min(driver, context.getConf().getSizeAsMb("spark.executor.memory", "1g") << 20);
  }

  void destroy() {
    broadcast.destroy();
  }

  public T get() {
    if (value == null) {
      value = broadcast.value();
    }
    return value;
  }
}
