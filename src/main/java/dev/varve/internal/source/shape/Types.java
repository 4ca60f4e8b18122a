package dev.varve.internal.source.shape;

import static org.apache.spark.sql.types.DataTypes.ByteType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.FloatType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.ShortType;

import dev.varve.internal.text.ColumnNames;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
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
    return leaves(
        type,
        it ->
            it instanceof StringType || it instanceof CharType || it instanceof VarcharType
                ? DataTypes.StringType
                : it);
  }

  static boolean isInteger(DataType type) {
    return INTEGERS.contains(type);
  }

  public static boolean isTime(DataType type) {
    return List.of(DataTypes.DateType, DataTypes.TimestampType, DataTypes.TimestampNTZType)
        .contains(type);
  }

  /** Whether the type, or a part of it, is that of a value that is always null. */
  public static boolean isVoid(DataType type) {
    return has(type, it -> it instanceof NullType || it.equals(new StructType()));
  }

  public static boolean has(DataType type, Predicate<DataType> test) {
    return test.test(type)
        || (type instanceof ArrayType array && has(array.elementType(), test))
        || (type instanceof MapType map && (has(map.keyType(), test) || has(map.valueType(), test)))
        || (type instanceof StructType struct
            && Arrays.stream(struct.fields()).anyMatch(it -> has(it.dataType(), test)));
  }

  /** Whether Spark's cast, which matches fields by position, keeps every value as it is. */
  public static boolean fits(DataType from, DataType to) {
    if (from instanceof ArrayType a && to instanceof ArrayType b) {
      return fits(a.elementType(), b.elementType());
    }
    if (from instanceof MapType a && to instanceof MapType b) {
      return fits(a.keyType(), b.keyType()) && fits(a.valueType(), b.valueType());
    }
    if (from instanceof StructType a && to instanceof StructType b) {
      return a.length() == b.length()
          && IntStream.range(0, a.length())
              .allMatch(
                  i ->
                      a.apply(i).name().equalsIgnoreCase(b.apply(i).name())
                          && fits(a.apply(i).dataType(), b.apply(i).dataType()));
    }
    return from instanceof NullType || from.equals(to) || widens(from, to);
  }

  /** Like {@link #fits}, but for just those fields that both types have, in whatever order. */
  static boolean fitsByName(DataType from, DataType to) {
    return zip(from, to, (leaf, other) -> fits(leaf, other) ? leaf : other).equals(from);
  }

  /** The stored type, with the fields that only the source's structs have after its own. */
  static DataType withFieldsOf(DataType stored, DataType source) {
    if (stored instanceof ArrayType a && source instanceof ArrayType b) {
      return DataTypes.createArrayType(withFieldsOf(a.elementType(), b.elementType()));
    }
    if (stored instanceof MapType a && source instanceof MapType b) {
      return DataTypes.createMapType(
          withFieldsOf(a.keyType(), b.keyType()), withFieldsOf(a.valueType(), b.valueType()));
    }
    if (stored instanceof StructType a && source instanceof StructType b) {
      StructType merged = new StructType();
      for (StructField field : a.fields()) {
        DataType counterpart = ColumnNames.find(b, field.name()).orElse(field).dataType();
        merged = merged.add(field.name(), withFieldsOf(field.dataType(), counterpart));
      }
      for (StructField field : b.fields()) {
        merged = ColumnNames.find(a, field.name()).isPresent() ? merged : merged.add(field);
      }
      return merged;
    }
    return stored;
  }

  /** The type without the fields that can hold nothing but nulls and empty collections. */
  static DataType withoutVoidFields(DataType type) {
    if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(withoutVoidFields(array.elementType()));
    }
    if (type instanceof MapType map) {
      return DataTypes.createMapType(map.keyType(), withoutVoidFields(map.valueType()));
    }
    if (type instanceof StructType struct) {
      StructType kept = new StructType();
      for (StructField field : struct.fields()) {
        DataType inner = withoutVoidFields(field.dataType());
        kept = isVoid(inner) ? kept : kept.add(field.name(), inner);
      }
      return kept;
    }
    return type;
  }

  /** The stored type, widened wherever the source's is wider in a way that Delta can follow. */
  static DataType widen(DataType stored, DataType source) {
    return zip(stored, source, (had, got) -> widens(had, got) ? got : had);
  }

  /** The stored type, widened only where JSON's numbers have more digits after the point. */
  static DataType widenFractions(DataType stored, DataType seen) {
    return zip(
        stored,
        seen,
        (had, got) -> {
          int scale = got instanceof DecimalType decimal ? decimal.scale() : 0;
          DecimalType room = asDecimal(had);
          int precision = room.precision() - room.scale() + scale;
          boolean exact = had instanceof DecimalType || isInteger(had);
          return exact && scale > room.scale() && precision <= MAX_DIGITS
              ? DataTypes.createDecimalType(precision, scale)
              : had;
        });
  }

  /**
   * A type inferred from JSON, with room for larger numbers than the first file happens to have.
   */
  static DataType roomy(DataType seen) {
    return leaves(
        seen,
        it ->
            it instanceof DecimalType decimal
                ? DataTypes.createDecimalType(
                    Math.min(
                        MAX_DIGITS, Math.max(decimal.precision(), LONG_DIGITS + decimal.scale())),
                    decimal.scale())
                : it);
  }

  private static boolean widens(DataType from, DataType to) {
    if (isInteger(from) && isInteger(to)) {
      return INTEGERS.indexOf(from) < INTEGERS.indexOf(to);
    }
    if (to instanceof DecimalType wide && (isInteger(from) || from instanceof DecimalType)) {
      DecimalType narrow = asDecimal(from);
      return wide.scale() >= narrow.scale()
          && wide.precision() - wide.scale() >= narrow.precision() - narrow.scale();
    }
    return from.equals(FloatType) && to.equals(DoubleType);
  }

  private static DecimalType asDecimal(DataType type) {
    return type instanceof DecimalType decimal
        ? decimal
        : DataTypes.createDecimalType(type.equals(LongType) ? LONG_DIGITS : 10, 0);
  }

  private static DataType leaves(DataType type, UnaryOperator<DataType> change) {
    return zip(type, type, (leaf, same) -> change.apply(leaf));
  }

  /** Rebuilds {@code one}, choosing each leaf from its own and its counterpart in {@code other}. */
  private static DataType zip(DataType one, DataType other, BinaryOperator<DataType> choose) {
    if (one instanceof NullType && !(other instanceof NullType)) {
      return other;
    }
    if (one instanceof ArrayType a && other instanceof ArrayType b) {
      return DataTypes.createArrayType(zip(a.elementType(), b.elementType(), choose), true);
    }
    if (one instanceof MapType a && other instanceof MapType b) {
      return DataTypes.createMapType(
          zip(a.keyType(), b.keyType(), choose), zip(a.valueType(), b.valueType(), choose), true);
    }
    if (one instanceof StructType a && other instanceof StructType b) {
      StructType merged = new StructType();
      for (StructField field : a.fields()) {
        DataType counterpart = ColumnNames.find(b, field.name()).orElse(field).dataType();
        merged = merged.add(field.name(), zip(field.dataType(), counterpart, choose));
      }
      return merged;
    }
    return choose.apply(one, other);
  }
}
