package dev.varve.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import dev.varve.model.ChangeSet;
import dev.varve.model.Events;
import dev.varve.model.Observations;
import dev.varve.model.Rejects;
import dev.varve.model.Versions;
import dev.varve.plan.history.Rank;
import dev.varve.plan.history.Values;
import dev.varve.plan.history.Version;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that go into the per-member planner and come out of it. Each has a key, then three
 * structs of which one is set: in, an observation, a version or an event; out, a version, an event
 * or a reject.
 */
final class Wire {

  static final String KEY = Observations.KEY;
  static final String OBSERVATION = "observation";
  static final String VERSION = "version";
  static final String EVENT = "event";
  static final String REJECT = "reject";

  /** In a new version: the partition that planned it. Its id is then its place there, from 1. */
  static final String PARTITION = "partition";

  /**
   * One row of a source. It has no rank if its time cannot be read, and no values if it deletes.
   */
  record Sighting(
      int extract,
      @Nullable Rank rank,
      @Nullable Values values,
      @Nullable String problem,
      @Nullable String raw,
      @Nullable String file) {

    boolean isOtherReading() {
      return Observations.OTHER_READING.equals(raw);
    }
  }

  /** A stored version, and whether its hash must be written anew. */
  record StoredRow(Version version, boolean staleHash) {}

  /** An event of an earlier load. */
  record Event(Events.Kind kind, Instant at, List<@Nullable String> detail, long loadId) {}

  private Wire() {}

  static Dataset<Row> observations(Dataset<Row> rows) {
    return pack(
        rows,
        OBSERVATION,
        col(Observations.EXTRACT),
        col(Observations.AT),
        col(Observations.ORDER),
        col(Observations.DELETED),
        col(Observations.VALUES),
        col(Observations.PROBLEM),
        col(Observations.RAW),
        col(Observations.FILE));
  }

  static Sighting sighting(Row row, Brief brief) {
    int extract = row.getInt(0);
    String problem = row.getString(5);
    Rank rank =
        row.isNullAt(1)
            ? null
            : new Rank(
                row.getInstant(1), brief.extracts().get(extract).isSnapshot(), row.getList(2));
    Values values = problem != null || row.getBoolean(3) ? null : Values.of(row.getStruct(4));
    for (int column : brief.lacks().get(extract)) {
      values = values == null ? null : values.withUnknown(column);
    }
    return new Sighting(extract, rank, values, problem, row.getString(6), row.getString(7));
  }

  static Dataset<Row> versions(Dataset<Row> rows, Hashes hashes) {
    return pack(
        rows,
        VERSION,
        col(Versions.ID),
        col(Versions.START),
        col(Versions.SHOWN_START),
        col(Versions.END),
        col(Versions.VALUES),
        col(Versions.COMPANIONS),
        col(Versions.NUMBER),
        col(Versions.OPERATION),
        col(Versions.DELETED),
        col(Versions.INFERRED),
        col(Versions.LOAD_ID),
        col(Versions.HASH).eqNullSafe(hashes.values()).as("fresh"));
  }

  static StoredRow storedRow(Row row, Brief brief) {
    Values values = Values.of(row.getStruct(4));
    long lastSeenBefore = row.getLong(row.getBoolean(8) ? 1 : 3); // a marker's start, or the end
    for (int column = 0; column < values.size(); column++) {
      if (values.get(column) == null
          && (row.getLong(10) < brief.addedInLoad().get(column)
              || lastSeenBefore <= brief.debutTicks().get(column))) {
        values = values.withUnknown(column);
      }
    }
    Version version =
        new Version(
            row.getLong(0),
            row.getLong(1),
            row.getLong(2),
            row.getLong(3),
            values,
            Values.of(row.getStruct(5)),
            row.<@Nullable Integer>getAs(6),
            row.getString(7),
            row.getBoolean(8),
            row.getBoolean(9));
    return new StoredRow(version, !row.getBoolean(11));
  }

  static Dataset<Row> events(Dataset<Row> rows) {
    return pack(
        rows, EVENT, col(Events.KIND), col(Events.AT), col(Events.DETAIL), col(Events.LOAD_ID));
  }

  static Event event(Row row) {
    return new Event(
        Events.Kind.valueOf(row.getString(0)), row.getInstant(1), row.getList(2), row.getLong(3));
  }

  private static Dataset<Row> pack(Dataset<Row> rows, String name, Column... fields) {
    return rows.select(col(KEY), struct(fields).as(name));
  }

  /** The schema of the rows that come out. */
  static StructType planned(Brief brief) {
    StructType attributes = brief.shape().attributes();
    StructType companions = new StructType();
    for (int column : brief.rules().companions()) {
      companions = companions.add(attributes.fields()[column]);
    }
    StructType version =
        new StructType()
            .add(ChangeSet.ACTION, StringType)
            .add(Versions.ID, LongType)
            .add(PARTITION, IntegerType)
            .add(Versions.START, LongType)
            .add(Versions.SHOWN_START, LongType)
            .add(Versions.END, LongType)
            .add(Versions.VALUES, attributes)
            .add(Versions.COMPANIONS, companions)
            .add(Versions.NUMBER, IntegerType)
            .add(Versions.OPERATION, StringType)
            .add(Versions.DELETED, BooleanType)
            .add(Versions.INFERRED, BooleanType);
    StructType event =
        new StructType()
            .add(Events.KIND, StringType)
            .add(Events.AT, TimestampType)
            .add(Events.DETAIL, createArrayType(StringType));
    StructType reject =
        new StructType()
            .add(Rejects.SOURCE, StringType)
            .add(Rejects.REASON, StringType)
            .add(Rejects.ROW, StringType)
            .add(Versions.VALUES, attributes);
    return new StructType()
        .add(KEY, brief.shape().key())
        .add(VERSION, version)
        .add(EVENT, event)
        .add(REJECT, reject);
  }

  static Row plannedVersion(
      @Nullable Row key, String action, long id, @Nullable Integer partition, Version version) {
    Row fields =
        row(
            action,
            id,
            partition,
            version.start(),
            version.shownStart(),
            version.end(),
            row(version.values().toArray()),
            row(version.companions().toArray()),
            version.number(),
            version.operation(),
            version.deleted(),
            version.inferred());
    return row(key, fields, null, null);
  }

  static Row plannedEvent(Row key, Events.Kind kind, Instant at, List<@Nullable String> detail) {
    return row(key, null, row(kind.name(), at, detail.toArray()), null);
  }

  /** A row that was sound in itself has values instead of raw text. */
  static Row plannedReject(
      @Nullable Row key,
      String source,
      String reason,
      @Nullable String raw,
      @Nullable Values values) {
    return row(
        key, null, null, row(source, reason, raw, values == null ? null : row(values.toArray())));
  }

  static Row row(@Nullable Object... cells) {
    return RowFactory.create(cells);
  }
}
