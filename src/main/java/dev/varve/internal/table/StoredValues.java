package dev.varve.internal.table;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.transform_keys;
import static org.apache.spark.sql.functions.transform_values;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.text.ColumnNames;
import java.util.Arrays;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A table's column in the type that it is about to have. */
public final class StoredValues {

  private StoredValues() {}

  /** Like a cast, but the fields of structs match by name, and new ones are null. */
  public static Column of(StructField column, DataType type) {
    return convert(ColumnNames.column(column.name()), column.dataType(), type).cast(type);
  }

  private static Column convert(Column value, DataType from, DataType to) {
    if (FieldPath.in("", from).equals(FieldPath.in("", to))) {
      return value;
    }
    if (from instanceof ArrayType a && to instanceof ArrayType b) {
      return transform(value, item -> convert(item, a.elementType(), b.elementType()));
    }
    if (from instanceof MapType a && to instanceof MapType b) {
      return transform_values(
          transform_keys(value, (key, item) -> convert(key, a.keyType(), b.keyType())),
          (key, item) -> convert(item, a.valueType(), b.valueType()));
    }
    if (from instanceof StructType a && to instanceof StructType b) {
      Column[] fields =
          Arrays.stream(b.fields()).map(it -> field(value, a, it)).toArray(Column[]::new);
      return when(value.isNotNull(), struct(fields));
    }
    return value;
  }

  private static Column field(Column value, StructType from, StructField to) {
    return ColumnNames.find(from, to.name())
        .map(it -> convert(value.getField(it.name()), it.dataType(), to.dataType()))
        .orElseGet(() -> lit(null).cast(to.dataType()))
        .as(to.name());
  }
}
