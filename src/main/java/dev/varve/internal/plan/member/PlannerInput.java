package dev.varve.internal.plan.member;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.struct;

import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Values;
import dev.varve.internal.history.Version;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that go into the per-member planner. Each has a key, then three structs of which one is
 * set: an observation, a version or an event. They are read as internal rows; see {@link Cells}.
 */
public final class PlannerInput {

  public static final String KEY = SourceBatch.KEY;
  public static final String OBSERVATION = "observation";
  public static final String VERSION = "version";
  public static final String EVENT = "event";

  /**
   * One row of a source. It has no rank if its time cannot be read, and no values if it deletes.
   */
  public record Sighting(
      int extract,
      @Nullable Rank rank,
      @Nullable Values values,
      @Nullable String problem,
      @Nullable String raw,
      @Nullable String file) {

    Sighting with(Rank other) {
      return new Sighting(extract, other, values, problem, raw, file);
    }

    boolean isSnapshot() {
      return rank != null && rank.snapshot();
    }

    boolean isOtherReading() {
      return SourceBatch.OTHER_READING.equals(raw);
    }
  }

  /** A stored version, whether its hash must be written anew, and whether another tool wrote it. */
  public record StoredRow(Version version, boolean staleHash, boolean inherited) {}

  /** An event of an earlier load. */
  public record Event(
      EventColumns.Kind kind,
      Instant at,
      List<@Nullable String> detail,
      long loadId,
      @Nullable String file) {}

  private PlannerInput() {}

  public static Dataset<Row> observations(Dataset<Row> rows, Shape shape) {
    requireType(rows, KEY, shape.key());
    requireType(rows, SourceBatch.VALUES, shape.attributes());
    return pack(
        rows,
        OBSERVATION,
        col(SourceBatch.EXTRACT),
        col(SourceBatch.AT),
        col(SourceBatch.ORDER),
        col(SourceBatch.DELETED),
        col(SourceBatch.VALUES),
        col(SourceBatch.PROBLEM),
        col(SourceBatch.RAW),
        col(SourceBatch.FILE));
  }

  /** An internal row that is read as another type gives wrong values rather than an error. */
  private static void requireType(Dataset<Row> rows, String column, StructType type) {
    DataType found = rows.schema().apply(column).dataType();
    if (!DataType.equalsStructurally(found, type, true)) {
      throw new IllegalStateException(
          "%s is %s, not %s".formatted(column, found.sql(), type.sql()));
    }
  }

  private static Sighting sighting(InternalRow row, PlanContext brief) {
    int extract = row.getInt(0);
    String problem = text(row, 5);
    Rank rank =
        row.isNullAt(1)
            ? null
            : new Rank(instant(row, 1), brief.extracts().get(extract).isSnapshot(), texts(row, 2));
    Values values =
        problem != null || row.getBoolean(3)
            ? null
            : attributes(row, 4, brief.shape().attributes(), brief);
    for (int column : brief.lacks().get(extract)) {
      values = values == null ? null : values.withUnknown(column);
    }
    if (values != null && rank != null) {
      values = brief.gained().observed(values, brief.extracts().get(extract), rank.at());
    }
    return new Sighting(extract, rank, values, problem, text(row, 6), text(row, 7));
  }

  public static Dataset<Row> versions(Dataset<Row> rows, Hashes hashes) {
    return pack(
        rows,
        VERSION,
        col(VersionColumns.ID),
        col(VersionColumns.START),
        col(VersionColumns.SHOWN_START),
        col(VersionColumns.END),
        col(VersionColumns.VALUES),
        col(VersionColumns.COMPANIONS),
        col(VersionColumns.NUMBER),
        col(VersionColumns.OPERATION),
        col(VersionColumns.DELETED),
        col(VersionColumns.INFERRED),
        col(VersionColumns.LOAD_ID),
        col(VersionColumns.HASH).eqNullSafe(hashes.values()).as("fresh"),
        col(VersionColumns.INHERITED));
  }

  private static StoredRow storedRow(InternalRow row, PlanContext brief) {
    if (row.isNullAt(2)) {
      throw new RefusedException(
          "The stored row with surrogate key %d has no start. Mend it; `audit` lists all such rows."
              .formatted(row.getLong(0)));
    }
    Values values = attributes(row, 4, brief.shape().attributes(), brief);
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
            brief.gained().stored(values, row.getLong(10), lastSeenBefore),
            attributes(row, 5, brief.companions(), brief),
            row.isNullAt(6) ? null : row.getInt(6),
            text(row, 7),
            row.getBoolean(8),
            row.getBoolean(9));
    return new StoredRow(version, !row.getBoolean(11), row.getBoolean(12));
  }

  public static Dataset<Row> events(Dataset<Row> rows) {
    return pack(
        rows,
        EVENT,
        col(EventColumns.KIND),
        col(EventColumns.AT),
        col(EventColumns.DETAIL),
        col(EventColumns.LOAD_ID),
        col(EventColumns.FILE));
  }

  private static Event event(InternalRow row) {
    return new Event(
        EventColumns.Kind.valueOf(row.getString(0)),
        instant(row, 1),
        texts(row, 2),
        row.getLong(3),
        text(row, 4));
  }

  static @Nullable Values key(InternalRow row, PlanContext brief) {
    StructType type = brief.shape().key();
    return row.isNullAt(0) ? null : Cells.read(row.getStruct(0, type.length()), type);
  }

  /** Hands a row that goes in to its member's planner. */
  static void deliver(InternalRow row, PlanContext brief, MemberPlanner member) {
    if (!row.isNullAt(1)) {
      member.add(sighting(row.getStruct(1, 8), brief));
    } else if (!row.isNullAt(2)) {
      member.add(storedRow(row.getStruct(2, 13), brief));
    } else {
      member.add(event(row.getStruct(3, 5)));
    }
  }

  private static Dataset<Row> pack(Dataset<Row> rows, String name, Column... fields) {
    return rows.select(col(KEY), struct(fields).as(name));
  }

  private static Values attributes(InternalRow row, int field, StructType type, PlanContext brief) {
    return Cells.read(row.getStruct(field, type.length()), type, brief.shape().loose());
  }

  private static Instant instant(InternalRow row, int field) {
    return DateTimeUtils.microsToInstant(row.getLong(field));
  }

  private static @Nullable String text(SpecializedGetters parent, int index) {
    return parent.isNullAt(index) ? null : parent.getUTF8String(index).toString();
  }

  private static List<@Nullable String> texts(InternalRow row, int field) {
    List<@Nullable String> texts = new ArrayList<>();
    ArrayData array = row.getArray(field);
    for (int i = 0; array != null && i < array.numElements(); i++) {
      texts.add(text(array, i));
    }
    return texts;
  }
}
