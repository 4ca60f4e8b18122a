package dev.varve.internal.plan.member;

import dev.varve.internal.schema.LooseText;
import dev.varve.internal.text.ColumnNames;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Cells of {@link LooseText}, whose spelling must make no version. */
final class LooseCells {

  private LooseCells() {}

  /** The form in which a cell is compared, where a source gives its column as {@code source}. */
  static Object essence(Object cell, DataType type, DataType source) {
    if (type instanceof StructType struct && source instanceof StructType given) {
      @Nullable Object[] values = new Object[struct.length()];
      for (int i = 0; i < values.length; i++) {
        StructField field = struct.apply(i);
        DataType from = ColumnNames.find(given, field.name()).orElse(field).dataType();
        values[i] = essenceAt((InternalRow) cell, i, field.dataType(), from);
      }
      return new GenericInternalRow(values);
    }
    if (type instanceof ArrayType array && source instanceof ArrayType given) {
      return elements((ArrayData) cell, array.elementType(), given.elementType());
    }
    if (type instanceof MapType map && source instanceof MapType given) {
      return new ArrayBasedMapData(
          elements(((MapData) cell).keyArray(), map.keyType(), given.keyType()),
          elements(((MapData) cell).valueArray(), map.valueType(), given.valueType()));
    }
    return cell instanceof UTF8String text && LooseText.comesFrom(source)
        ? UTF8String.fromString(LooseText.essence(text.toString(), source))
        : cell;
  }

  private static ArrayData elements(ArrayData array, DataType type, DataType source) {
    @Nullable Object[] values = new Object[array.numElements()];
    Arrays.setAll(values, i -> essenceAt(array, i, type, source));
    return new GenericArrayData(values);
  }

  private static @Nullable Object essenceAt(
      SpecializedGetters parent, int index, DataType type, DataType source) {
    return parent.isNullAt(index) ? null : essence(parent.get(index, type), type, source);
  }
}
