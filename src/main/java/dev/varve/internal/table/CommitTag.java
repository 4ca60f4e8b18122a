package dev.varve.internal.table;

import dev.varve.internal.spark.ScopedConf;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/**
 * What marks a commit as one of Varve's. Delta lets each load id of a dimension commit only once.
 *
 * @param lineage the same in all commits since the table was created or adopted
 * @param metadata the ledger's entry, which so becomes atomic with the data
 */
public record CommitTag(String lineage, long loadId, String metadata) {

  private static final String METADATA = "spark.databricks.delta.commitInfo.userMetadata";
  private static final String APP_ID = "spark.databricks.delta.write.txnAppId";
  private static final String VERSION = "spark.databricks.delta.write.txnVersion";

  /** How often Delta tries again, on top of a commit that it takes to be harmless. */
  private static final String RETRIES = "spark.databricks.delta.maxCommitAttempts";

  /**
   * Runs a write that makes one commit, which fails if any other gets in while it runs. The session
   * must be a private one.
   */
  public void on(SparkSession spark, Runnable write) {
    with(spark, settings(), write);
  }

  /** The settings that do so. */
  Map<String, String> settings() {
    return Map.of(
        METADATA, metadata, APP_ID, appId(lineage), VERSION, Long.toString(loadId), RETRIES, "0");
  }

  static String appId(String lineage) {
    return "varve-" + lineage;
  }

  /** Runs statements that change the schema, and so no row. */
  public static void onSchemaChange(SparkSession spark, Runnable statements) {
    withMetadata(spark, Commit.SCHEMA_CHANGE, statements);
  }

  /** Runs statements that take no load id. */
  public static void withMetadata(SparkSession spark, String metadata, Runnable statements) {
    with(spark, Map.of(METADATA, metadata), statements);
  }

  /** Whether a session setting would mark commits, and so must not be inherited from a caller. */
  public static boolean isSetting(String name) {
    return name.equals(METADATA) || name.equals(APP_ID) || name.equals(VERSION);
  }

  private static void with(SparkSession spark, Map<String, String> settings, Runnable write) {
    try (ScopedConf unused = ScopedConf.apply(spark, settings)) {
      write.run();
    }
  }
}
