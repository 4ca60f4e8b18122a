package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.transform_keys;
import static org.apache.spark.sql.functions.transform_values;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.text.ColumnNames;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The one walk through structs, arrays and maps. Each is taken for a list of named parts: its
 * fields, or {@code element}, or {@code key} and {@code value}. A type without parts is a leaf, and
 * is known by its path: the names of the column and of the parts that lead to it, in lower case.
 */
public final class NestedTypes {

  private NestedTypes() {}

  /** The reverse of {@link FieldPath#steps}. */
  static DataType withParts(DataType type, List<StructField> parts) {
    if (type instanceof ArrayType) {
      return DataTypes.createArrayType(parts.get(0).dataType());
    }
    if (type instanceof MapType) {
      return DataTypes.createMapType(parts.get(0).dataType(), parts.get(1).dataType());
    }
    return type instanceof StructType ? new StructType(parts.toArray(StructField[]::new)) : type;
  }

  /** The type with a new type for each part, which is then nullable and has no metadata. */
  static DataType mapParts(DataType type, Function<StructField, DataType> change) {
    return withParts(
        type,
        FieldPath.steps(type).stream().map(it -> field(it.name(), change.apply(it))).toList());
  }

  static DataType mapLeaves(DataType type, UnaryOperator<DataType> change) {
    return isNested(type)
        ? mapParts(type, it -> mapLeaves(it.dataType(), change))
        : change.apply(type);
  }

  /** Rebuilds {@code one}, choosing each leaf from its own and its namesake in {@code other}. */
  public static DataType zip(DataType one, DataType other, BinaryOperator<DataType> choose) {
    if (one instanceof NullType) {
      return other;
    }
    return areAlike(one, other)
        ? mapParts(
            one,
            it ->
                zip(it.dataType(), FieldPath.step(other, it.name()).orElse(it).dataType(), choose))
        : choose.apply(one, other);
  }

  /** Whether both are structs, both arrays or both maps. */
  static boolean areAlike(DataType one, DataType other) {
    return isNested(one) && one.getClass() == other.getClass();
  }

  /** Whether the type passes a test, or a part of it does at any depth. */
  public static boolean has(DataType type, Predicate<DataType> test) {
    return test.test(type)
        || FieldPath.steps(type).stream().anyMatch(it -> has(it.dataType(), test));
  }

  /** The leaves of a column by their paths, depth first. */
  public static Map<List<String>, DataType> leaves(String column, DataType type) {
    return leaves(below(List.of(), column), type);
  }

  public static Map<List<String>, DataType> leaves(StructType columns) {
    return leaves(List.of(), columns);
  }

  private static Map<List<String>, DataType> leaves(List<String> path, DataType type) {
    Map<List<String>, DataType> leaves = new LinkedHashMap<>();
    FieldPath.steps(type)
        .forEach(it -> leaves.putAll(leaves(below(path, it.name()), it.dataType())));
    return leaves.isEmpty() ? Map.of(path, type) : leaves;
  }

  /** A column with the leaves at some paths changed, and all else as it is. */
  public static Column rewrite(StructField column, Map<List<String>, UnaryOperator<Column>> edits) {
    return rewrite(ColumnNames.column(column.name()), List.of(), column, edits);
  }

  /** A value with one edit made to each leaf whose type passes a test. */
  static Column rewriteLeaves(
      Column value, DataType type, Predicate<DataType> test, UnaryOperator<Column> edit) {
    Map<List<String>, UnaryOperator<Column>> edits = new HashMap<>();
    for (Map.Entry<List<String>, DataType> leaf : leaves("", type).entrySet()) {
      if (test.test(leaf.getValue())) {
        edits.put(leaf.getKey(), edit);
      }
    }
    return rewrite(value, List.of(), field("", type), edits);
  }

  private static Column rewrite(
      Column value,
      List<String> parent,
      StructField field,
      Map<List<String>, UnaryOperator<Column>> edits) {
    List<String> path = below(parent, field.name());
    DataType type = field.dataType();
    if (Collections.disjoint(edits.keySet(), leaves(path, type).keySet())) {
      return value;
    }
    List<StructField> parts = FieldPath.steps(type);
    if (type instanceof ArrayType) {
      return transform(value, it -> rewrite(it, path, parts.get(0), edits));
    }
    if (type instanceof MapType) {
      Column keyed = transform_keys(value, (key, it) -> rewrite(key, path, parts.get(0), edits));
      return transform_values(keyed, (key, it) -> rewrite(it, path, parts.get(1), edits));
    }
    Column result = edits.getOrDefault(path, UnaryOperator.identity()).apply(value);
    for (StructField part : parts) {
      Column own = value.getField(part.name());
      Column changed = rewrite(own, path, part, edits);
      result =
          changed.equals(own) ? result : result.withField(ColumnNames.quote(part.name()), changed);
    }
    return result;
  }

  static StructField field(String name, DataType type) {
    return DataTypes.createStructField(name, type, true);
  }

  private static boolean isNested(DataType type) {
    return type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
  }

  private static List<String> below(List<String> path, String name) {
    return FieldPath.below(path, ColumnNames.fold(name));
  }
}
