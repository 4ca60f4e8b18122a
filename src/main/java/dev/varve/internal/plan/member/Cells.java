package dev.varve.internal.plan.member;

import dev.varve.internal.history.Values;
import dev.varve.internal.schema.LooseText;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A struct as {@link Values}, and back. The planner only compares and copies users' values, so they
 * stay in Spark's internal form: converting them would take longer than planning.
 */
public final class Cells {

  private Cells() {}

  /** The values may point into the row, which must not be reused. */
  public static Values read(InternalRow row, StructType type) {
    @Nullable Object[] cells = new Object[type.length()];
    for (int i = 0; i < cells.length; i++) {
      DataType cellType = type.fields()[i].dataType();
      Object value = row.isNullAt(i) ? null : row.get(i, cellType);
      cells[i] = value == null || equalsByContent(value) ? value : new ByContent(value, cellType);
    }
    return Values.of(cells);
  }

  /** The same for attributes, of which some may be {@code loose} text. */
  static Values read(InternalRow row, StructType type, Map<String, LooseText> loose) {
    Values values = read(row, type);
    for (int i = 0; !loose.isEmpty() && i < values.size(); i++) {
      LooseText text = loose.get(type.fields()[i].name());
      Object value = internal(values.get(i));
      if (text != null && value != null) {
        values = values.with(i, new ByContent(value, type.fields()[i].dataType(), text.source()));
      }
    }
    return values;
  }

  static InternalRow write(Values values) {
    @Nullable Object[] cells = new Object[values.size()];
    Arrays.setAll(cells, i -> internal(values.get(i)));
    return new GenericInternalRow(cells);
  }

  /** A cell as a message shows it. */
  static String text(@Nullable Object cell, DataType type) {
    return type instanceof TimestampType && cell instanceof Long micros
        ? DateTimeUtils.microsToInstant(micros).toString()
        : new Literal(internal(cell), type).toString();
  }

  private static @Nullable Object internal(@Nullable Object cell) {
    return cell instanceof ByContent wrapped ? wrapped.value : cell;
  }

  private static boolean equalsByContent(Object value) {
    return value instanceof UTF8String
        || value instanceof Long
        || value instanceof Integer
        || value instanceof Decimal;
  }

  /** Equal where SQL would say so: NaN is NaN, -0.0 is 0.0, and a map has no order. */
  static class ByContent {

    final Object value;
    final DataType type;

    /** The column's type in the source, if that makes it {@link LooseText}. */
    final @Nullable DataType source;

    ByContent(Object value, DataType type) {
      this(value, type, null);
    }

    ByContent(Object value, DataType type, @Nullable DataType source) {
      this.value = value;
      this.type = type;
      this.source = source;
    }

    private Object compared() {
      return content(source == null ? value : LooseCells.essence(value, type, source), type);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
      return other instanceof ByContent that && compared().equals(that.compared());
    }

    @Override
    public final int hashCode() {
      return compared().hashCode();
    }
  }

  private static Object content(Object value, DataType type) {
    if (value instanceof Double number) {
      return number + 0.0; // turns -0.0 into 0.0
    } else if (value instanceof Float number) {
      return number + 0.0f;
    } else if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    } else if (type.typeName().equals("variant")) {
      return value.toString(); // one JSON value has many encodings
    } else if (type instanceof UserDefinedType<?> custom) {
      return content(value, custom.sqlType());
    } else if (type instanceof StructType struct) {
      return IntStream.range(0, struct.length())
          .mapToObj(i -> contentAt((InternalRow) value, i, struct.fields()[i].dataType()))
          .toList();
    } else if (type instanceof ArrayType array) {
      return elements((ArrayData) value, array.elementType());
    } else if (type instanceof MapType map) {
      return entries((MapData) value, map);
    }
    return value;
  }

  private static @Nullable Object contentAt(SpecializedGetters parent, int index, DataType type) {
    return parent.isNullAt(index) ? null : content(parent.get(index, type), type);
  }

  private static List<@Nullable Object> elements(ArrayData array, DataType type) {
    return IntStream.range(0, array.numElements())
        .<@Nullable Object>mapToObj(i -> contentAt(array, i, type))
        .toList();
  }

  private static Map<@Nullable Object, @Nullable Object> entries(MapData map, MapType type) {
    Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
    for (int i = 0; i < map.numElements(); i++) {
      entries.put(
          contentAt(map.keyArray(), i, type.keyType()),
          contentAt(map.valueArray(), i, type.valueType()));
    }
    return entries;
  }
}
