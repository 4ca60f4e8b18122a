package dev.varve.internal.catalyst;

import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** What a session knows, and Spark's public API does not tell. */
public final class SessionInternals {

  private SessionInternals() {}

  /** Hadoop's settings with the session's on top, as Spark's own readers get them. */
  public static Configuration hadoopConf(SparkSession spark) {
    return spark.sessionState().newHadoopConf();
  }
}
