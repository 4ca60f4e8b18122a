package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.transform_keys;
import static org.apache.spark.sql.functions.transform_values;

import dev.varve.internal.text.ColumnNames;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The plain values inside a column, each known by its path: the names of fields in lower case, and
 * {@code element}, {@code key} or {@code value}. A plain column is its own leaf, at the empty path.
 */
public final class Leaves {

  private Leaves() {}

  /** The type of each leaf. */
  public static Map<List<String>, DataType> of(DataType type) {
    Map<String, DataType> parts = parts(type);
    if (parts.isEmpty()) {
      return Map.of(List.of(), type);
    }
    Map<List<String>, DataType> leaves = new LinkedHashMap<>();
    parts.forEach((name, part) -> of(part).forEach((it, leaf) -> leaves.put(at(name, it), leaf)));
    return leaves;
  }

  /** What lies one level inside a type, in order. */
  public static Map<String, DataType> parts(DataType type) {
    Map<String, DataType> parts = new LinkedHashMap<>();
    if (type instanceof ArrayType array) {
      parts.put("element", array.elementType());
    } else if (type instanceof MapType map) {
      parts.put("key", map.keyType());
      parts.put("value", map.valueType());
    } else if (type instanceof StructType struct) {
      Stream.of(struct.fields())
          .forEach(it -> parts.put(ColumnNames.fold(it.name()), it.dataType()));
    }
    return parts;
  }

  public static List<String> at(String first, List<String> rest) {
    return Stream.concat(Stream.of(first), rest.stream()).toList();
  }

  /** The column with some of its leaves changed, and all else as it is. */
  public static Column rewrite(
      Column value, DataType type, Map<List<String>, UnaryOperator<Column>> edits) {
    if (edits.isEmpty()) {
      return value;
    }
    if (type instanceof ArrayType array) {
      return transform(value, it -> rewrite(it, array.elementType(), inside("element", edits)));
    }
    if (type instanceof MapType map) {
      Column keyed =
          transform_keys(value, (key, it) -> rewrite(key, map.keyType(), inside("key", edits)));
      return transform_values(
          keyed, (key, it) -> rewrite(it, map.valueType(), inside("value", edits)));
    }
    if (type instanceof StructType struct) {
      Column result = value;
      for (StructField field : struct.fields()) {
        var own = inside(ColumnNames.fold(field.name()), edits);
        if (!own.isEmpty()) {
          Column changed = rewrite(value.getField(field.name()), field.dataType(), own);
          result = result.withField(ColumnNames.quote(field.name()), changed);
        }
      }
      return result;
    }
    return edits.getOrDefault(List.of(), UnaryOperator.identity()).apply(value);
  }

  /** The entries below one part, by their paths from there. */
  public static <T> Map<List<String>, T> inside(String part, Map<List<String>, T> byPath) {
    Map<List<String>, T> inside = new HashMap<>();
    byPath.forEach(
        (path, it) -> {
          if (path.get(0).equals(part)) {
            inside.put(path.subList(1, path.size()), it);
          }
        });
    return inside;
  }
}
