package dev.varve.internal.plan.member;

import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import dev.varve.internal.history.Values;
import dev.varve.internal.history.Version;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.RejectColumns;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.JavaSerialized;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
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
public final class PlannerOutput {

  public static final String KEY = VersionColumns.KEY;
  public static final String VERSION = "version";
  public static final String EVENT = "event";
  public static final String REJECT = "reject";
  private static final String TALLY = "tally";

  /** In a new version: the partition that planned it. Its id is then its place there, from 1. */
  public static final String PARTITION = "partition";

  private PlannerOutput() {}

  public static StructType schema(PlanContext brief) {
    StructType attributes = brief.shape().attributes();
    StructType version =
        new StructType()
            .add(ChangeSet.ACTION, StringType)
            .add(VersionColumns.ID, LongType)
            .add(PARTITION, IntegerType)
            .add(VersionColumns.START, LongType)
            .add(VersionColumns.SHOWN_START, LongType)
            .add(VersionColumns.END, LongType)
            .add(VersionColumns.VALUES, attributes)
            .add(VersionColumns.COMPANIONS, brief.companions())
            .add(VersionColumns.NUMBER, IntegerType)
            .add(VersionColumns.OPERATION, StringType)
            .add(VersionColumns.DELETED, BooleanType)
            .add(VersionColumns.INFERRED, BooleanType);
    StructType event =
        new StructType()
            .add(EventColumns.KIND, StringType)
            .add(EventColumns.AT, TimestampType)
            .add(EventColumns.DETAIL, createArrayType(StringType))
            .add(EventColumns.FILE, StringType);
    StructType reject =
        new StructType()
            .add(RejectColumns.SOURCE, StringType)
            .add(RejectColumns.REASON, StringType)
            .add(RejectColumns.ROW, StringType)
            .add(VersionColumns.VALUES, attributes);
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
      EventColumns.Kind kind,
      Instant at,
      List<@Nullable String> detail,
      @Nullable String file) {
    ArrayData texts = new GenericArrayData(detail.stream().map(PlannerOutput::internal).toArray());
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
    return row(null, null, null, null, new JavaSerialized<>(tally).bytes());
  }

  /** The tallies of all partitions, in their order. */
  public static List<Tally> tallies(JavaRDD<InternalRow> planned) {
    return planned
        .filter(row -> !row.isNullAt(row.numFields() - 1))
        .map(row -> row.getBinary(row.numFields() - 1))
        .collect()
        .stream()
        .map(JavaSerialized::<Tally>unpack)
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
