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

  /** As a number, where some platforms' setting says {@code auto}. */
  public static int shufflePartitions(SparkSession spark) {
    return spark.sessionState().conf().numShufflePartitions();
  }

  /** Whether the user has left broadcast joins on. */
  public static boolean allowsBroadcasts(SparkSession spark) {
    return spark.sessionState().conf().autoBroadcastJoinThreshold() >= 0;
  }
}
