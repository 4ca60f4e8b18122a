package dev.varve.internal.source.text;

import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.shape.ReadContext;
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
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** The reading of one split on an executor. Small ones share a Spark task. */
public record SplitTask<T>(FileSplit split, Reader<T> reader) implements Serializable {

  private static final long MIN_TASK_BYTES = 4L << 20;
  private static final long MAX_TASK_BYTES = 128L << 20;

  /** Makes something of a split's bytes, which it need not close. */
  public interface Reader<T> extends Serializable {
    Iterator<T> read(InputStream bytes) throws IOException;
  }

  /** What the tasks give, in their order. */
  public static <T> List<T> collect(ReadContext reading, List<SplitTask<T>> tasks) {
    return run(reading, tasks).map(JavaSerialized<T>::new).collect().stream()
        .map(JavaSerialized::unpack)
        .toList();
  }

  static <T> JavaRDD<T> run(ReadContext reading, List<SplitTask<T>> tasks) {
    long perTask = bytesPerTask(reading, tasks.stream().mapToLong(it -> it.split.size()).sum());
    List<List<SplitTask<T>>> batches = new ArrayList<>();
    long filled = perTask;
    for (SplitTask<T> task : tasks) {
      if (filled >= perTask) {
        batches.add(new ArrayList<>());
        filled = 0;
      }
      batches.get(batches.size() - 1).add(task);
      filled += task.split.size();
    }
    JavaSparkContext context = JavaSparkContext.fromSparkContext(reading.spark().sparkContext());
    Broadcast<SerializableConfiguration> hadoop =
        context.broadcast(new SerializableConfiguration(reading.hadoop()));
    return context
        .parallelize(batches.stream().map(JavaSerialized::new).toList(), batches.size())
        .flatMap(batch -> new Batch<>(batch.unpack(), hadoop.value().value()));
  }

  static long bytesPerTask(ReadContext reading, long total) {
    long share = total / reading.spark().sparkContext().defaultParallelism();
    return Math.max(MIN_TASK_BYTES, Math.min(MAX_TASK_BYTES, share));
  }

  /** The results of some tasks, with one file open at a time. */
  private static final class Batch<T> extends LazyIteratorChain<T> {

    private final List<SplitTask<T>> tasks;
    private final Configuration hadoop;
    private @Nullable InputStream open;

    Batch(List<SplitTask<T>> tasks, Configuration hadoop) {
      this.tasks = tasks;
      this.hadoop = hadoop;
      // A task that fails, or needs only some rows, never gets to the end.
      TaskContext.get()
          .addTaskCompletionListener((TaskCompletionListener) it -> IOUtils.closeQuietly(open));
    }

    @Override
    protected @Nullable Iterator<T> nextIterator(int number) {
      if (number > 1) {
        IOUtils.closeQuietly(open);
        open = null;
        // A partition that is computed again must not read another file than was listed.
        tasks.get(number - 2).split.file().requireUnchanged(hadoop);
      }
      if (number > tasks.size()) {
        return null;
      }
      SplitTask<T> task = tasks.get(number - 1);
      try {
        open = task.split.open(hadoop);
        return task.reader.read(open);
      } catch (IOException e) {
        throw ReadFailures.unreadable(task.split.file().path(), e);
      }
    }
  }
}
