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
          "spark.sql.autoBroadcastJoinThreshold", "-1");

  private final RuntimeConfig conf;
  private final Map<String, Option<String>> before = new HashMap<>();

  private ScopedConf(RuntimeConfig conf) {
    this.conf = conf;
  }

  public static ScopedConf apply(SparkSession spark, Map<String, String> settings) {
    return new ScopedConf(spark.conf()).and(settings);
  }

  /** Adds settings to the scope. */
  public ScopedConf and(Map<String, String> settings) {
    scala.collection.immutable.Map<String, String> all = conf.getAll();
    settings.forEach(
        (name, value) -> {
          before.putIfAbsent(name, all.get(name));
          conf.set(name, value);
        });
    return this;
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
