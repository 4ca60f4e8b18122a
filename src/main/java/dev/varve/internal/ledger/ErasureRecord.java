package dev.varve.internal.ledger;

import static dev.varve.internal.ledger.EventsTable.COLUMN_IDS;
import static dev.varve.internal.schema.SourceBatch.TEXTS;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.collect_set;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.lit;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.schema.EventColumns;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's copy of an erasure's events, so that its members stay erased if the events are lost.
 *
 * @param keys in order, each as {@link KeyText}
 * @param detail as {@link EventColumns#DETAIL}
 * @param columnIds the ids of those columns, where the event has them
 * @param spared as {@link EventColumns#UNSENT}
 */
public record ErasureRecord(
    @JsonProperty("keys") List<String> keys,
    @JsonProperty("at") Instant at,
    @JsonProperty("detail") List<String> detail,
    @JsonProperty("column_ids") @Nullable List<String> columnIds,
    @JsonProperty("spared") @Nullable List<String> spared) {

  private static final StructType COLUMNS =
      new StructType()
          .add(EventColumns.KEY, TEXTS)
          .add(EventColumns.AT, DataTypes.TimestampType)
          .add(EventColumns.DETAIL, TEXTS)
          .add(COLUMN_IDS, TEXTS)
          .add(EventColumns.UNSENT, TEXTS);

  /**
   * An erasure that is made now.
   *
   * @param attributes none for all
   * @param spared those that even then stay
   */
  public static ErasureRecord of(
      List<String> keys, List<String> attributes, List<String> spared, ColumnLineage lineage) {
    Map<String, String> ids = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    ids.putAll(lineage.ids());
    return new ErasureRecord(
        keys,
        Instant.now().truncatedTo(ChronoUnit.MICROS),
        attributes,
        attributes.stream().map(it -> ids.getOrDefault(it, it)).toList(),
        spared.stream().map(it -> ids.getOrDefault(it, it)).toList());
  }

  /** Copies {@link EventColumns} of erasures. */
  public static List<ErasureRecord> of(Dataset<Row> events) {
    return events
        .groupBy(EventColumns.AT, EventColumns.DETAIL, COLUMN_IDS, EventColumns.UNSENT)
        .agg(collect_set(KeyText.of(col(EventColumns.KEY))).as(EventColumns.KEY))
        .collectAsList()
        .stream()
        .map(ErasureRecord::of)
        .toList();
  }

  private static ErasureRecord of(Row event) {
    return new ErasureRecord(
        event.<String>getList(event.fieldIndex(EventColumns.KEY)).stream().sorted().toList(),
        event.getAs(EventColumns.AT),
        List.copyOf(event.getList(event.fieldIndex(EventColumns.DETAIL))),
        texts(event, COLUMN_IDS),
        texts(event, EventColumns.UNSENT));
  }

  private static @Nullable List<String> texts(Row event, String column) {
    int at = event.fieldIndex(column);
    return event.isNullAt(at) ? null : List.copyOf(event.getList(at));
  }

  /** The copies as {@link EventColumns} again. */
  public static Dataset<Row> events(
      SparkSession spark, List<ErasureRecord> erased, StructType key) {
    List<Row> rows =
        erased.stream()
            .map(it -> RowFactory.create(it.keys, it.at, it.detail, it.columnIds, it.spared))
            .toList();
    return spark
        .createDataFrame(rows, COLUMNS)
        .withColumn(EventColumns.KEY, explode(col(EventColumns.KEY)))
        .withColumn(EventColumns.KEY, KeyText.parse(col(EventColumns.KEY), key))
        .withColumn(EventColumns.KIND, lit(EventColumns.Kind.ERASED.name()));
  }
}
