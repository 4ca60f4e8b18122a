package dev.varve.internal.source.columnar;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampNTZType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.source.shape.Conversion;
import dev.varve.internal.source.shape.Conversion.Unfit;
import dev.varve.model.RefusedException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Reads the Parquet types that Spark lacks from their bare integers and bytes. A value that would
 * lose something refuses the load only when it is computed, and Spark computes no unused column.
 *
 * @param file what messages call the scan
 * @param asText whether nanoseconds are wanted as text, which keeps them all
 */
record ForeignValues(String file, String column, boolean asText) {

  private static final int NANOS_PER_MICRO = 1000;

  /** Arrow's type for a column of nulls. By name, as Spark 3.5's Parquet has no class for it. */
  static boolean isUntyped(LogicalTypeAnnotation meaning) {
    return meaning.toString().equals("UNKNOWN");
  }

  UnaryOperator<Column> of(LogicalTypeAnnotation meaning) {
    if (isUntyped(meaning)) {
      return bare -> lit(null);
    }
    if (meaning instanceof UUIDLogicalTypeAnnotation) {
      return as(StringType, ForeignValues::uuid);
    }
    if (meaning instanceof TimeLogicalTypeAnnotation time) {
      return as(StringType, timeOfDay(time));
    }
    if (meaning instanceof TimestampLogicalTypeAnnotation nanos) {
      boolean zoned = nanos.isAdjustedToUTC();
      return asText
          ? as(StringType, value -> moment((Long) value, zoned).toString())
          : as(zoned ? TimestampType : TimestampNTZType, value -> micros((Long) value, zoned));
    }
    String name = meaning.toString();
    return as(
        StringType,
        value -> {
          throw new Unfit(
              name, "is a type that Spark cannot read. Give the column the role ignore.");
        });
  }

  private UnaryOperator<Column> as(DataType type, Conversion conversion) {
    String where = file + ", column " + column + ": ";
    UDF1<@Nullable Object, @Nullable Object> read =
        value -> {
          try {
            return value == null ? null : conversion.apply(value);
          } catch (Unfit e) {
            throw new RefusedException(where + e.getMessage(), e);
          }
        };
    return bare -> udf(read, type).apply(bare);
  }

  private static Object uuid(Object bytes) {
    ByteBuffer halves = ByteBuffer.wrap((byte[]) bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }

  private static Conversion timeOfDay(TimeLogicalTypeAnnotation time) {
    long nanos =
        switch (time.getUnit()) {
          case MILLIS -> 1_000_000;
          case MICROS -> NANOS_PER_MICRO;
          case NANOS -> 1;
        };
    return value -> {
      long ofDay = ((Number) value).longValue() * nanos;
      if (ofDay < 0 || ofDay > LocalTime.MAX.toNanoOfDay()) {
        throw new Unfit(value, "is not a time of day. Correct it.");
      }
      return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(ofDay));
    };
  }

  private static Object micros(long nanos, boolean zoned) {
    if (nanos % NANOS_PER_MICRO != 0) {
      throw new Unfit(
          moment(nanos, zoned),
          "is finer than the microseconds that a timestamp keeps. Give the column the role ignore, or the type string in types, which keeps every digit for SQL in select to cut.");
    }
    return moment(nanos, zoned);
  }

  private static Object moment(long nanos, boolean zoned) {
    Instant instant = Instant.EPOCH.plusNanos(nanos);
    return zoned ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
  }
}
