package dev.varve.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;

/** Times a piece of work, and counts what Spark did for it. */
record Meter(SparkSession spark) {

  /** Sizes are in bytes; {@code returned} is what tasks sent to the driver. */
  record Reading(
      double seconds, List<String> jobs, long read, long shuffled, long written, long returned) {}

  Reading measure(Runnable work) {
    // No side inherits another's cached data or garbage.
    DeltaLog.clearCache();
    spark.catalog().clearCache();
    spark.sparkContext().getPersistentRDDs().values().foreach(rdd -> rdd.unpersist(true));
    System.gc();
    drainEvents();

    Tally tally = new Tally();
    spark.sparkContext().addSparkListener(tally);
    long readBefore = bytesRead();
    long began = System.nanoTime();
    work.run();
    double seconds = (System.nanoTime() - began) / 1e9;
    drainEvents();
    spark.sparkContext().removeSparkListener(tally);
    return tally.reading(seconds, bytesRead() - readBefore);
  }

  /**
   * All that this process has read, shuffle files included, or 0 if it does not run on Linux.
   * Spark's own count misses most of what Parquet's vectored reads fetch.
   */
  private static long bytesRead() {
    Path counters = Path.of("/proc/self/io");
    return Files.exists(counters)
        ? Long.parseLong(
            Scratch.io(() -> Files.readAllLines(counters)).get(0).replace("rchar: ", ""))
        : 0;
  }

  private void drainEvents() {
    try {
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }

  private static final class Tally extends SparkListener {
    private final long began = System.currentTimeMillis();
    private final Map<String, String> queries = new HashMap<>();
    private final Map<Integer, SparkListenerJobStart> running = new HashMap<>();
    private final Map<Integer, String> jobs = new TreeMap<>();
    private long shuffled;
    private long written;
    private long returned;

    synchronized Reading reading(double seconds, long read) {
      return new Reading(seconds, List.copyOf(jobs.values()), read, shuffled, written, returned);
    }

    @Override
    public synchronized void onOtherEvent(SparkListenerEvent event) {
      if (event instanceof SparkListenerSQLExecutionStart query) {
        queries.put(String.valueOf(query.executionId()), query.details());
      }
    }

    @Override
    public synchronized void onJobStart(SparkListenerJobStart job) {
      running.put(job.jobId(), job);
    }

    @Override
    public synchronized void onJobEnd(SparkListenerJobEnd end) {
      SparkListenerJobStart job = running.remove(end.jobId());
      if (job != null) {
        jobs.put(
            job.jobId(),
            "  at %6.2f s  for %6.2f s  %s"
                .formatted((job.time() - began) / 1e3, (end.time() - job.time()) / 1e3, of(job)));
      }
    }

    /** The line of Varve that started a job, and Delta's name for the step if it has one. */
    private String of(SparkListenerJobStart job) {
      Properties properties = job.properties();
      String stack =
          queries.getOrDefault(
              properties.getProperty("spark.sql.execution.id"),
              job.stageInfos().isEmpty() ? "" : job.stageInfos().last().details());
      String caller = stack.lines().filter(it -> it.contains("dev.varve")).findFirst().orElse("");
      String step = properties.getProperty("spark.job.description", "").replace('\n', ' ');
      return caller.replaceAll(".*\\(|\\)", "") + "  " + step;
    }

    @Override
    public synchronized void onTaskEnd(SparkListenerTaskEnd task) {
      TaskMetrics metrics = task.taskMetrics();
      if (metrics != null) {
        shuffled += metrics.shuffleWriteMetrics().bytesWritten();
        written += metrics.outputMetrics().bytesWritten();
        returned += metrics.resultSize();
      }
    }
  }
}
