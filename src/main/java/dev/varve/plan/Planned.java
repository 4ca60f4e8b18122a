package dev.varve.plan;

import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import dev.varve.model.ChangeSet;
import dev.varve.model.Events;
import dev.varve.model.Rejects;
import dev.varve.model.Versions;
import dev.varve.plan.history.Values;
import dev.varve.plan.history.Version;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The rows that come out of the per-member planner. Each has a key, then three structs of which one
 * is set: a version, an event or a reject. The last row of a partition has its tally instead, so
 * that the two are cached, lost and computed again together.
 */
final class Planned {

  static final String KEY = Versions.KEY;
  static final String VERSION = "version";
  static final String EVENT = "event";
  static final String REJECT = "reject";
  private static final String TALLY = "tally";

  /** In a new version: the partition that planned it. Its id is then its place there, from 1. */
  static final String PARTITION = "partition";

  private Planned() {}

  static StructType schema(Brief brief) {
    StructType attributes = brief.shape().attributes();
    StructType version =
        new StructType()
            .add(ChangeSet.ACTION, StringType)
            .add(Versions.ID, LongType)
            .add(PARTITION, IntegerType)
            .add(Versions.START, LongType)
            .add(Versions.SHOWN_START, LongType)
            .add(Versions.END, LongType)
            .add(Versions.VALUES, attributes)
            .add(Versions.COMPANIONS, brief.companions())
            .add(Versions.NUMBER, IntegerType)
            .add(Versions.OPERATION, StringType)
            .add(Versions.DELETED, BooleanType)
            .add(Versions.INFERRED, BooleanType);
    StructType event =
        new StructType()
            .add(Events.KIND, StringType)
            .add(Events.AT, TimestampType)
            .add(Events.DETAIL, createArrayType(StringType))
            .add(Events.FILE, StringType);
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
        .add(REJECT, reject)
        .add(TALLY, BinaryType);
  }

  static InternalRow version(
      @Nullable Values key, String action, long id, @Nullable Integer partition, Version version) {
    InternalRow fields =
        row(
            action,
            id,
            partition,
            version.start(),
            version.shownStart(),
            version.end(),
            version.values(),
            version.companions(),
            version.number(),
            version.operation(),
            version.deleted(),
            version.inferred());
    return row(key, fields, null, null, null);
  }

  static InternalRow event(
      Values key,
      Events.Kind kind,
      Instant at,
      List<@Nullable String> detail,
      @Nullable String file) {
    ArrayData texts = new GenericArrayData(detail.stream().map(Planned::internal).toArray());
    return row(
        key, null, row(kind.name(), DateTimeUtils.instantToMicros(at), texts, file), null, null);
  }

  /** A row that was sound in itself has values instead of raw text. */
  static InternalRow reject(
      @Nullable Values key,
      String source,
      String reason,
      @Nullable String raw,
      @Nullable Values values) {
    return row(key, null, null, row(source, reason, raw, values), null);
  }

  static InternalRow tally(Tally tally) {
    return row(null, null, null, null, SerializationUtils.serialize(tally));
  }

  /** The tallies of all partitions, in their order. */
  static List<Tally> tallies(JavaRDD<InternalRow> planned) {
    return planned
        .filter(row -> !row.isNullAt(row.numFields() - 1))
        .map(row -> row.getBinary(row.numFields() - 1))
        .collect()
        .stream()
        .map(SerializationUtils::<Tally>deserialize)
        .toList();
  }

  private static InternalRow row(@Nullable Object... fields) {
    Arrays.setAll(fields, i -> internal(fields[i]));
    return new GenericInternalRow(fields);
  }

  private static @Nullable Object internal(@Nullable Object field) {
    if (field instanceof String text) {
      return UTF8String.fromString(text);
    }
    return field instanceof Values values ? Cells.write(values) : field;
  }
}
