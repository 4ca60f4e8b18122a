package dev.varve.internal.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/** Settings of a private session that hold until they are closed. */
public final class ScopedConf implements AutoCloseable {

  /** With no more rows than this, Spark's preparations cost more than the work they speed up. */
  public static final String FEW_ROWS = "spark.varve.fewRows";

  private static final long DEFAULT_FEW_ROWS = 20_000;

  private static final Map<String, String> FOR_FEW_ROWS =
      Map.of(
          "spark.sql.adaptive.enabled", "false",
          "spark.sql.shuffle.partitions", "1",
          "spark.sql.codegen.wholeStage", "false",
          "spark.sql.codegen.factoryMode", "NO_CODEGEN",
          "spark.sql.autoBroadcastJoinThreshold", "-1",
          "spark.databricks.delta.snapshotPartitions", "1",
          // Rewriting a small file is quicker, and keeps the table in one piece.
          "spark.databricks.delta.merge.deletionVectors.persistent", "false");

  private final RuntimeConfig conf;
  private final Map<String, Option<String>> before = new HashMap<>();

  private ScopedConf(RuntimeConfig conf) {
    this.conf = conf;
  }

  public static ScopedConf apply(SparkSession spark, Map<String, String> settings) {
    ScopedConf applied = new ScopedConf(spark.conf());
    scala.collection.immutable.Map<String, String> all = spark.conf().getAll();
    settings.forEach(
        (name, value) -> {
          applied.before.put(name, all.get(name));
          applied.conf.set(name, value);
        });
    return applied;
  }

  /** One of Varve's own settings. */
  public static long number(SparkSession spark, String name, long otherwise) {
    return Long.parseLong(spark.conf().get(name, Long.toString(otherwise)));
  }

  public static boolean areFew(SparkSession spark, long rows) {
    return rows <= number(spark, FEW_ROWS, DEFAULT_FEW_ROWS);
  }

  /** Settings for work on at most this many rows. */
  public static ScopedConf forRows(SparkSession spark, long rows) {
    return apply(spark, areFew(spark, rows) ? FOR_FEW_ROWS : Map.of());
  }

  @Override
  public void close() {
    before.forEach(
        (name, value) -> {
          if (value.isDefined()) {
            conf.set(name, value.get());
          } else {
            conf.unset(name);
          }
        });
  }
}
