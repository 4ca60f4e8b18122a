package dev.varve.internal.table;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** The Delta properties of a table that Varve creates. The job's own come before Varve's. */
final class TableProperties {

  static final String DELETION_VECTORS = "delta.enableDeletionVectors";

  /** Column mapping allows any name. Deletion vectors spare a load the rewriting of whole files. */
  private static final Map<String, String> FEATURES =
      Map.of("delta.columnMapping.mode", "name", DELETION_VECTORS, "true");

  private static final String STATISTICS_BY_NAME = "delta.dataSkippingStatsColumns";
  private static final String STATISTICS_BY_COUNT = "delta.dataSkippingNumIndexedCols";

  private static final String CHANGE_FEED = "enableChangeDataFeed";

  private TableProperties() {}

  /** Whether the job, or else the session's defaults, give a new table a change data feed. */
  static boolean haveChangeFeed(Job job, SparkSession spark) {
    String byDefault =
        spark.conf().get("spark.databricks.delta.properties.defaults." + CHANGE_FEED, "false");
    return Boolean.parseBoolean(
        job.target().properties().entrySet().stream()
            .filter(it -> it.getKey().equalsIgnoreCase("delta." + CHANGE_FEED))
            .map(Map.Entry::getValue)
            .findAny()
            .orElse(byDefault));
  }

  static Map<String, String> of(Job job, StructType schema) {
    Map<String, String> given = job.target().properties();
    Map<String, String> properties = new HashMap<>(FEATURES);
    if (given.keySet().stream().noneMatch(STATISTICS_BY_COUNT::equalsIgnoreCase)) {
      properties.put(STATISTICS_BY_NAME, keysAndTimes(job, schema));
    }
    given.keySet().forEach(name -> properties.keySet().removeIf(name::equalsIgnoreCase));
    properties.putAll(given);
    return properties;
  }

  /**
   * Attributes lie in no order, so statistics on them would seldom skip a file. They would slow
   * every write, and keep erased values in the log.
   */
  private static String keysAndTimes(Job job, StructType schema) {
    Layout layout = job.layout();
    return Stream.concat(
            job.key().stream(),
            Stream.of(layout.surrogateKey(), layout.validFrom(), layout.validTo(), Layout.LOAD_ID))
        .flatMap(name -> ColumnNames.find(schema, name).stream())
        .filter(field -> hasRange(field.dataType()))
        .map(field -> ColumnNames.quote(field.name()))
        .collect(joining(","));
  }

  private static boolean hasRange(DataType type) {
    return type instanceof NumericType
        || type instanceof StringType
        || type instanceof DatetimeType;
  }
}
