package dev.varve.plan;

import java.io.Serializable;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * A value that each task builds up beside its real work and hands to the driver, so that counting
 * takes no pass of its own. Unlike a plain accumulator's, the result is exact when a task runs
 * twice: each partition counts once.
 */
final class PerTask<T extends Serializable> implements Serializable {

  /** Makes a task's empty value. */
  interface Start<T> extends Supplier<T>, Serializable {}

  private static final long serialVersionUID = 1L;

  private final CollectionAccumulator<Tuple2<Integer, T>> finished;
  private final Start<T> start;

  /** Each task deserialises a copy of its own, so this starts as null in all of them. */
  private transient @Nullable T mine;

  PerTask(SparkSession spark, Start<T> start) {
    this.finished = spark.sparkContext().collectionAccumulator();
    this.start = start;
  }

  /** In a task: its value. */
  T local() {
    if (mine == null) {
      mine = begin(TaskContext.getPartitionId());
    }
    return mine;
  }

  /** In a task that may compute several partitions, as after a coalesce: a new value for one. */
  T begin(int partition) {
    T value = start.get();
    TaskCompletionListener publish = done -> finished.add(new Tuple2<>(partition, value));
    TaskContext.get().addTaskCompletionListener(publish);
    return value;
  }

  /** On the driver, after the action: the value of each partition that made one. */
  SortedMap<Integer, T> results() {
    SortedMap<Integer, T> results = new TreeMap<>();
    finished.value().forEach(entry -> results.put(entry._1(), entry._2()));
    return results;
  }
}
