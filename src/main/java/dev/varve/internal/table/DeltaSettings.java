package dev.varve.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.text.ColumnNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** The session settings that Varve gives Delta. */
public final class DeltaSettings {

  /** What all of Varve's work relies on. */
  public static final Map<String, String> ALWAYS =
      Map.of(
          "spark.databricks.delta.schema.autoMerge.enabled", "false",
          // Undo reads a version whose files still exist, however long the table has been quiet.
          "spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration",
              "false",
          // A change set is cached and repeatable already, and unlike Delta's copy of it, it
          // survives the loss of an executor.
          "spark.databricks.delta.merge.materializeSource", "none");

  /**
   * Delta would keep the state of up to 10,000 tables for an hour, each with the plans and the
   * session that made it. It reads this setting as it opens a process's first table.
   */
  public static final Map<String, String> UNLESS_SET =
      Map.of("spark.databricks.delta.delta.log.cacheSize", "100");

  private static final String DELETION_VECTORS =
      "spark.databricks.delta.merge.deletionVectors.persistent";

  static final Map<String, String> FOR_FEW_ROWS =
      Map.of(
          "spark.sql.adaptive.enabled", "false",
          "spark.sql.shuffle.partitions", "1",
          "spark.sql.codegen.wholeStage", "false",
          "spark.sql.codegen.factoryMode", "NO_CODEGEN",
          "spark.sql.autoBroadcastJoinThreshold", "-1",
          "spark.databricks.delta.snapshotPartitions", "1",
          // Rewriting a small file is quicker, and keeps the table in one piece.
          "spark.databricks.delta.merge.deletionVectors.persistent", "false");

  /** Delta's working columns as it writes deletion vectors. Delta 3 also has "path". */
  private static final Set<String> TAKEN_BY_VECTORS =
      ColumnNames.setOf(List.of("_metadata", "deletionVectorId", "filePath", "rowIndexCol"));

  private DeltaSettings() {}

  /** Spark's and Delta's settings for work on at most this many rows. */
  public static ScopedConf forRows(SparkSession spark, long rows) {
    return forFewRows(spark, ScopedConf.areFew(spark, rows));
  }

  public static ScopedConf forFewRows(SparkSession spark, boolean few) {
    return ScopedConf.apply(spark, few ? FOR_FEW_ROWS : Map.of());
  }

  /**
   * For a MERGE whose joins are known to be of few rows on both sides. Spark would take the table's
   * side for as large as its files.
   */
  static Map<String, String> forJoins(int tasks, boolean byBroadcast) {
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.sql.adaptive.enabled", "false");
    settings.put("spark.sql.shuffle.partitions", "" + tasks);
    if (byBroadcast) {
      settings.put("spark.sql.autoBroadcastJoinThreshold", "1p");
      settings.put("spark.sql.broadcastTimeout", "-1");
    }
    return settings;
  }

  /** Whether a MERGE would now mark the rows that it replaces, and not rewrite their files. */
  static boolean writesVectors(DeltaStore table) {
    JsonNode properties = LogSearch.METADATA.newest(table).path("configuration");
    return Boolean.parseBoolean(properties.path(TableProperties.DELETION_VECTORS).asText())
        && Boolean.parseBoolean(table.spark().conf().get(DELETION_VECTORS, "true"));
  }

  /** Each release of Delta runs on one release of Spark, whose major version it shares. */
  static boolean isDelta3(SparkSession spark) {
    return spark.version().startsWith("3.");
  }

  /** Where a column's name would make deletion vectors fail, a MERGE rewrites files. */
  static Map<String, String> forMerge(Dataset<?>... sides) {
    boolean takesPath = isDelta3(sides[0].sparkSession());
    return Stream.of(sides)
            .flatMap(it -> Stream.of(it.columns()))
            .anyMatch(
                it -> TAKEN_BY_VECTORS.contains(it) || (takesPath && it.equalsIgnoreCase("path")))
        ? Map.of(DELETION_VECTORS, "false")
        : Map.of();
  }
}
