package dev.varve.internal.source.shape;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.RefusedException;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.UserDefinedType;

/** Refuses the types that a dimension cannot hold, before Spark or Delta stumbles over them. */
final class Storable {

  /** By name, since not every version of Spark has them all. */
  private static final Set<String> PLAIN =
      Set.of("string", "binary", "boolean", "date", "timestamp", "timestamp_ntz", "variant");

  private Storable() {}

  static void require(Shape shape, Scan part) {
    for (StructField field : shape.key().fields()) {
      if (Types.has(field.dataType(), Storable::hasNoOrder)) {
        throw new RefusedException(
            "The key column %s is %s in %s, and a map or a variant cannot be a key. Take the key out of it with select."
                .formatted(field.name(), field.dataType().simpleString(), part.name()));
      }
    }
    for (StructField given : part.columns().fields()) {
      StructField field =
          ColumnNames.find(shape.key(), given.name())
              .or(() -> ColumnNames.find(shape.attributes(), given.name()))
              .orElse(null);
      if (field != null && !isStorable(field.dataType())) {
        throw new RefusedException(
            "%s has %s in column %s, which a Delta table cannot store. Convert it with SQL in select, such as string(%s), or give it the role ignore."
                .formatted(
                    part.name(), field.dataType().simpleString(), field.name(), field.name()));
      }
    }
  }

  private static boolean hasNoOrder(DataType type) {
    return type instanceof MapType || type.typeName().equals("variant");
  }

  private static boolean isStorable(DataType type) {
    return Leaves.of(type).values().stream()
        .allMatch(
            it ->
                it instanceof NumericType
                    || it instanceof UserDefinedType
                    || PLAIN.contains(it.typeName()));
  }
}
