package dev.varve.internal.source.shape;

import static org.apache.spark.sql.types.DataTypes.ByteType;
import static org.apache.spark.sql.types.DataTypes.DateType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.FloatType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.ShortType;
import static org.apache.spark.sql.types.DataTypes.TimestampNTZType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.schema.FieldPath;
import dev.varve.job.ColumnType;
import dev.varve.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** How the type of a source's column relates to the stored one. */
public final class Types {

  public static final int MAX_DIGITS = 38;

  /** The digits before the point that Delta asks of a decimal that replaces a BIGINT. */
  private static final int LONG_DIGITS = 20;

  private static final List<DataType> INTEGERS =
      List.of(ByteType, ShortType, IntegerType, LongType);

  private Types() {}

  /** The type as a dimension stores it: nullable throughout, with no metadata and one text type. */
  public static DataType plain(DataType type) {
    return NestedTypes.mapLeaves(type, it -> isText(it) ? DataTypes.StringType : it);
  }

  /** The plain type that a job declares for a column, or else that of the column's values. */
  public static DataType declared(Job job, String column, DataType own) {
    ColumnType declared = job.types().get(column);
    return plain(declared == null ? own : declared.type());
  }

  private static boolean isText(DataType type) {
    return type instanceof StringType || type instanceof CharType || type instanceof VarcharType;
  }

  public static boolean isInteger(DataType type) {
    return INTEGERS.contains(type);
  }

  public static boolean isFloating(DataType type) {
    return type.equals(FloatType) || type.equals(DoubleType);
  }

  public static boolean isTime(DataType type) {
    return List.of(DateType, TimestampType, TimestampNTZType).contains(type);
  }

  /** Whether the type, or a part of it, is that of a value that is always null. */
  public static boolean isVoid(DataType type) {
    return NestedTypes.has(type, it -> it instanceof NullType || it.equals(new StructType()));
  }

  /** Whether Spark's cast, which matches fields by position, keeps every value as it is. */
  public static boolean fits(DataType from, DataType to) {
    if (!NestedTypes.areAlike(from, to)) {
      return from instanceof NullType || from.equals(to) || widens(from, to);
    }
    List<StructField> given = FieldPath.steps(from);
    List<StructField> wanted = FieldPath.steps(to);
    return given.size() == wanted.size()
        && IntStream.range(0, given.size())
            .allMatch(
                i ->
                    given.get(i).name().equalsIgnoreCase(wanted.get(i).name())
                        && fits(given.get(i).dataType(), wanted.get(i).dataType()));
  }

  /** Like {@link #fits}, but for just those fields that both types have, in whatever order. */
  static boolean fitsByName(DataType from, DataType to) {
    return NestedTypes.zip(from, to, (own, other) -> fits(own, other) ? own : other).equals(from);
  }

  /** The stored type, with the fields that only the source's structs have after its own. */
  public static DataType withFieldsOf(DataType stored, DataType source) {
    if (!NestedTypes.areAlike(stored, source)) {
      return stored;
    }
    List<StructField> parts = new ArrayList<>();
    for (StructField own : FieldPath.steps(stored)) {
      DataType given = FieldPath.step(source, own.name()).orElse(own).dataType();
      parts.add(NestedTypes.field(own.name(), withFieldsOf(own.dataType(), given)));
    }
    FieldPath.steps(source).stream()
        .filter(it -> FieldPath.step(stored, it.name()).isEmpty())
        .forEach(parts::add);
    return NestedTypes.withParts(stored, parts);
  }

  /** The type without the fields that can hold nothing but nulls and empty collections. */
  static DataType withoutVoidFields(DataType type) {
    DataType pruned = NestedTypes.mapParts(type, it -> withoutVoidFields(it.dataType()));
    return pruned instanceof StructType struct
        ? DataTypes.createStructType(
            Stream.of(struct.fields()).filter(it -> !isVoid(it.dataType())).toList())
        : pruned;
  }

  /** The stored type, widened wherever the source's is wider in a way that Delta can follow. */
  static DataType widen(DataType stored, DataType source) {
    return NestedTypes.zip(stored, source, (had, got) -> widens(had, got) ? got : had);
  }

  /** The stored type, widened only where JSON's numbers have more digits after the point. */
  static DataType widenFractions(DataType stored, DataType seen) {
    return NestedTypes.zip(
        stored,
        seen,
        (had, got) -> {
          int scale = got instanceof DecimalType decimal ? decimal.scale() : 0;
          DecimalType room = asDecimal(had);
          int precision = room.precision() - room.scale() + scale;
          return isExact(had) && scale > room.scale() && precision <= MAX_DIGITS
              ? DataTypes.createDecimalType(precision, scale)
              : had;
        });
  }

  /** A type inferred from JSON, with room for larger numbers than the first file has. */
  static DataType roomy(DataType seen) {
    return NestedTypes.mapLeaves(seen, it -> it instanceof DecimalType own ? roomy(own) : it);
  }

  private static DataType roomy(DecimalType seen) {
    int precision = Math.max(seen.precision(), LONG_DIGITS + seen.scale());
    return DataTypes.createDecimalType(Math.min(MAX_DIGITS, precision), seen.scale());
  }

  private static boolean widens(DataType from, DataType to) {
    if (isInteger(from) && isInteger(to)) {
      return INTEGERS.indexOf(from) < INTEGERS.indexOf(to);
    }
    if (isExact(from) && to instanceof DecimalType wide) {
      DecimalType narrow = asDecimal(from);
      return wide.scale() >= narrow.scale()
          && wide.precision() - wide.scale() >= narrow.precision() - narrow.scale();
    }
    return from.equals(FloatType) && to.equals(DoubleType);
  }

  public static boolean isExact(DataType type) {
    return isInteger(type) || type instanceof DecimalType;
  }

  public static DecimalType asDecimal(DataType type) {
    return type instanceof DecimalType decimal
        ? decimal
        : DataTypes.createDecimalType(type.equals(LongType) ? LONG_DIGITS : 10, 0);
  }
}
