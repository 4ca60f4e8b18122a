package dev.varve.internal.schema;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A column, or a field of a struct at any depth in one.
 *
 * @param path empty for the column. As in Delta's statements, the steps into an array and a map are
 *     {@code element}, {@code key} and {@code value}.
 */
public record FieldPath(String column, List<String> path) implements Serializable {

  public static final String ELEMENT = "element";
  public static final String KEY = "key";
  public static final String VALUE = "value";

  public FieldPath {
    path = List.copyOf(path);
  }

  public static FieldPath of(String column) {
    return new FieldPath(column, List.of());
  }

  /** The fields of all structs in a column, each before those within it. */
  public static List<FieldPath> in(String column, DataType type) {
    List<FieldPath> found = new ArrayList<>();
    of(column).collect(type, found);
    return found;
  }

  private void collect(DataType type, List<FieldPath> found) {
    for (Map.Entry<String, DataType> step : steps(type)) {
      FieldPath inner =
          new FieldPath(column, Stream.concat(path.stream(), Stream.of(step.getKey())).toList());
      if (type instanceof StructType) {
        found.add(inner);
      }
      inner.collect(step.getValue(), found);
    }
  }

  public boolean isColumn() {
    return path.isEmpty();
  }

  /** Whether the field is there if its column has this type. */
  public boolean isIn(DataType type) {
    return follow(path, type).isPresent();
  }

  /** Whether a column of this type has the field's struct, but not the field. */
  public boolean isLackedBy(DataType type) {
    return !isIn(type)
        && follow(path.subList(0, path.size() - 1), type)
            .filter(StructType.class::isInstance)
            .isPresent();
  }

  /** The path as text, in which no two fields of a column are alike. */
  public String pathText() {
    return path.stream()
        .map(it -> it.matches("[^.`]+") ? it : "`" + it.replace("`", "``") + "`")
        .collect(joining("."));
  }

  @Override
  public String toString() {
    return isColumn() ? column : column + "." + pathText();
  }

  private static Optional<DataType> follow(List<String> path, DataType from) {
    Optional<DataType> reached = Optional.of(from);
    for (String name : path) {
      reached =
          reached.stream()
              .flatMap(type -> steps(type).stream())
              .filter(step -> step.getKey().equalsIgnoreCase(name))
              .map(Map.Entry::getValue)
              .findFirst();
    }
    return reached;
  }

  private static List<Map.Entry<String, DataType>> steps(DataType type) {
    List<Map.Entry<String, DataType>> steps = new ArrayList<>();
    if (type instanceof ArrayType array) {
      steps.add(Map.entry(ELEMENT, array.elementType()));
    } else if (type instanceof MapType map) {
      steps.add(Map.entry(KEY, map.keyType()));
      steps.add(Map.entry(VALUE, map.valueType()));
    } else if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        steps.add(Map.entry(field.name(), field.dataType()));
      }
    }
    return steps;
  }
}
