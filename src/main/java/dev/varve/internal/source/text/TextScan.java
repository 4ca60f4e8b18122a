package dev.varve.internal.source.text;

import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.spark.JavaSerialized;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.collections4.iterators.LazyIteratorChain;
import org.apache.commons.io.IOUtils;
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
import org.jspecify.annotations.Nullable;

/** Spreads the reading of text files over tasks, with small files sharing one. */
public final class TextScan {

  private static final long MIN_TASK_BYTES = 4L << 20;
  private static final long MAX_TASK_BYTES = 128L << 20;

  /** Reads one piece of a file on an executor. */
  public interface Task<T> extends Serializable {
    FileSplit piece();

    /** The scan closes {@code bytes}. */
    Iterator<T> read(InputStream bytes) throws IOException;
  }

  /** The results of some tasks, with one file open at a time. */
  private static final class Batch<T> extends LazyIteratorChain<T> {

    private final List<Task<T>> tasks;
    private final Configuration hadoop;
    private InputStream open = InputStream.nullInputStream();

    Batch(List<Task<T>> tasks, Configuration hadoop) {
      this.tasks = tasks;
      this.hadoop = hadoop;
      // A task that fails, or needs only some rows, never gets to the end.
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close());
    }

    @Override
    protected @Nullable Iterator<T> nextIterator(int number) {
      close();
      if (number > 1) {
        // A partition that is computed again must not read another file than was listed.
        tasks.get(number - 2).piece().file().requireUnchanged(hadoop);
      }
      return number > tasks.size() ? null : start(tasks.get(number - 1));
    }

    private Iterator<T> start(Task<T> task) {
      open = task.piece().open(hadoop);
      try {
        return task.read(open);
      } catch (IOException e) {
        throw ReadFailures.unreadable(task.piece().file().path(), e);
      }
    }

    private void close() {
      IOUtils.closeQuietly(open);
      open = InputStream.nullInputStream();
    }
  }

  private TextScan() {}

  /** Rows that have {@code columns} and then {@link Scan#TEXT_NOTES}. */
  public static Dataset<Row> rows(
      ReadContext reading, List<? extends Task<Row>> tasks, StructType columns) {
    StructType schema = columns;
    for (var note : Scan.TEXT_NOTES.fields()) {
      schema = schema.add(note);
    }
    return reading.spark().createDataFrame(run(reading, tasks), schema);
  }

  /** What the tasks give, in their order. */
  public static <T> List<T> collect(ReadContext reading, List<? extends Task<T>> tasks) {
    return run(reading, tasks).map(JavaSerialized<T>::new).collect().stream()
        .map(JavaSerialized::unpack)
        .toList();
  }

  private static <T> JavaRDD<T> run(ReadContext reading, List<? extends Task<T>> tasks) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(reading.spark().sparkContext());
    long total = tasks.stream().mapToLong(task -> task.piece().size()).sum();
    long perTask = taskBytes(reading, total);
    List<List<Task<T>>> batches = new ArrayList<>();
    long filled = perTask;
    for (Task<T> task : tasks) {
      if (filled >= perTask) {
        batches.add(new ArrayList<>());
        filled = 0;
      }
      batches.get(batches.size() - 1).add(task);
      filled += task.piece().size();
    }
    Broadcast<SerializableConfiguration> hadoop =
        context.broadcast(new SerializableConfiguration(reading.hadoop()));
    return context
        .parallelize(
            batches.stream().map(JavaSerialized<List<Task<T>>>::new).toList(), batches.size())
        .flatMap(batch -> new Batch<>(batch.unpack(), hadoop.value().value()));
  }

  /** How many of {@code total} bytes one task should read. */
  static long taskBytes(ReadContext reading, long total) {
    long share = total / reading.spark().sparkContext().defaultParallelism();
    return Math.max(MIN_TASK_BYTES, Math.min(MAX_TASK_BYTES, share));
  }
}
