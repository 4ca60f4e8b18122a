package dev.varve.internal.spark;

import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names a step in the log, and on each Spark job that it starts. */
public final class JobLabel {

  private static final Logger LOG = LoggerFactory.getLogger(JobLabel.class);

  /** The job group stays the caller's, who may cancel by it. */
  private static final String DESCRIPTION = "spark.job.description";

  private JobLabel() {}

  public static <T> T during(SparkSession spark, String dimension, String step, Supplier<T> work) {
    SparkContext context = spark.sparkContext();
    String outer = context.getLocalProperty(DESCRIPTION);
    LOG.info("{}: {}", dimension, step);
    context.setLocalProperty(DESCRIPTION, "Varve " + dimension + ": " + step);
    try {
      return work.get();
    } finally {
      context.setLocalProperty(DESCRIPTION, outer);
    }
  }
}
