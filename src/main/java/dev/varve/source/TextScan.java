package dev.varve.source;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;

/** Spreads the reading of text files over tasks, with small files sharing one. */
final class TextScan {

  private static final long MIN_TASK_BYTES = 4L << 20;
  private static final long MAX_TASK_BYTES = 128L << 20;

  /** Reads one file on an executor. */
  interface Task<T> extends Serializable {
    long size();

    Iterator<T> read(Configuration hadoop);
  }

  private TextScan() {}

  /** Rows that have {@code columns} and then {@link Part#TEXT_NOTES}. */
  static Dataset<Row> rows(Reading reading, List<? extends Task<Row>> tasks, StructType columns) {
    StructType schema = columns;
    for (var note : Part.TEXT_NOTES.fields()) {
      schema = schema.add(note);
    }
    return reading.spark().createDataFrame(run(reading, tasks), schema);
  }

  static <T> JavaRDD<T> run(Reading reading, List<? extends Task<T>> tasks) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(reading.spark().sparkContext());
    long total = tasks.stream().mapToLong(Task::size).sum();
    long perTask = taskBytes(reading, total);
    List<List<Task<T>>> batches = new ArrayList<>();
    long filled = perTask;
    for (Task<T> task : tasks) {
      if (filled >= perTask) {
        batches.add(new ArrayList<>());
        filled = 0;
      }
      batches.get(batches.size() - 1).add(task);
      filled += task.size();
    }
    Broadcast<SerializableConfiguration> hadoop =
        context.broadcast(new SerializableConfiguration(reading.hadoop()));
    return context
        .parallelize(batches, batches.size())
        .flatMap(List::iterator)
        .flatMap(task -> task.read(hadoop.value().value()));
  }

  /** How many of {@code total} bytes one task should read. */
  static long taskBytes(Reading reading, long total) {
    long share = total / reading.spark().sparkContext().defaultParallelism();
    return Math.max(MIN_TASK_BYTES, Math.min(MAX_TASK_BYTES, share));
  }

  /** A reader closes its file at the end, but a task that fails never gets there. */
  static Lines closedWithTask(Lines lines) {
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> lines.close());
    return lines;
  }
}
