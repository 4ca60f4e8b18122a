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
