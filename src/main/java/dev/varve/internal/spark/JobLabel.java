package dev.varve.internal.spark;

import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names a step in the log, and on each Spark job that it starts. */
public final class JobLabel implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(JobLabel.class);

  /** The job group stays the caller's, who may cancel by it. */
  private static final String DESCRIPTION = "spark.job.description";

  private final SparkContext context;
  private final String dimension;
  private final @Nullable String outer;

  /** Once it is closed, jobs get the label that they had before. */
  public JobLabel(SparkSession spark, String dimension) {
    this.context = spark.sparkContext();
    this.dimension = dimension;
    this.outer = context.getLocalProperty(DESCRIPTION);
  }

  public static <T> T during(SparkSession spark, String dimension, String step, Supplier<T> work) {
    try (JobLabel label = new JobLabel(spark, dimension)) {
      label.set(step);
      return work.get();
    }
  }

  public void set(String step) {
    LOG.info("{}: {}", dimension, step);
    context.setLocalProperty(DESCRIPTION, "Varve " + dimension + ": " + step);
  }

  @Override
  public void close() {
    context.setLocalProperty(DESCRIPTION, outer);
  }
}
