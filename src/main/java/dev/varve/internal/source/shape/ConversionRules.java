package dev.varve.internal.source.shape;

import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.source.shape.Conversion.Unfit;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.ColumnType;
import dev.varve.model.RefusedException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Chooses the conversion of one column, and refuses a pair of types that has none. */
public final class ConversionRules {

  private final String source;
  private final boolean json;
  private final String column;
  private final @Nullable String format;
  private final @Nullable Locale locale;
  private final ZoneId zone;
  private @Nullable RefusedException refusal;

  public ConversionRules(
      String source, boolean json, String column, @Nullable ColumnType declared, ZoneId zone) {
    this.source = source;
    this.json = json;
    this.column = column;
    this.format = declared == null ? null : declared.format();
    this.locale = declared == null ? null : declared.locale();
    this.zone = zone;
  }

  /** From the first of three types to the last, by way of the second. */
  public Conversion along(List<DataType> route) {
    Conversion conversion = asFarAsPossible(route);
    if (refusal != null) {
      throw refusal;
    }
    return conversion;
  }

  /** The same, but where two types have no conversion it passes nulls, and notes a refusal. */
  Conversion asFarAsPossible(List<DataType> route) {
    return between(route.get(0), route.get(1)).then(between(route.get(1), route.get(2)));
  }

  Optional<RefusedException> refusal() {
    return Optional.ofNullable(refusal);
  }

  private Conversion none(String why) {
    refusal = refusal == null ? new RefusedException(why) : refusal;
    return value -> {
      throw new Unfit(value, "cannot be converted. " + why);
    };
  }

  private Conversion between(DataType from, DataType to) {
    if (from.equals(to) || from instanceof NullType) {
      return value -> value;
    }
    if (from instanceof ArrayType a && to instanceof ArrayType b) {
      return arrays(between(a.elementType(), b.elementType()));
    }
    if (from instanceof MapType a && to instanceof MapType b) {
      return maps(between(a.keyType(), b.keyType()), between(a.valueType(), b.valueType()));
    }
    if (from instanceof StructType a && to instanceof StructType b) {
      return structs(a, b);
    }
    boolean text = from.equals(StringType);
    boolean number = from instanceof NumericType;
    if (to instanceof NumericType && (text || number)) {
      return text ? Numbers.fromText(to, locale) : Numbers.to(to);
    }
    if (Types.isTime(to) && (text || Types.isTime(from))) {
      Conversion convert = Times.to(to, zone);
      return (text ? new Times.Parser(format, locale) : Times.MODERN).then(convert);
    }
    if (Types.isTime(to) && Types.isInteger(from) && format != null) {
      return between(from, StringType).then(between(StringType, to));
    }
    if (to.equals(BooleanType) && (text || number)) {
      return between(from, StringType).then(ConversionRules::truth);
    }
    if (to.equals(StringType) && number) {
      // The scale of JSON's decimals depends on the other rows, so it must not show.
      return Numbers.toText(!json);
    }
    if (to.equals(StringType) && (Types.isTime(from) || from.equals(BooleanType))) {
      return Times.MODERN.then(Object::toString);
    }
    if (to instanceof NumericType && from.equals(BooleanType)) {
      Conversion convert = Numbers.to(to);
      return value -> convert.apply((Boolean) value ? 1 : 0);
    }
    String example =
        number && Types.isTime(to)
            ? ", such as timestamp_millis(" + column + ")"
            : from.equals(BinaryType) || to.equals(BinaryType)
                ? ", such as base64 or unbase64"
                : "";
    return none(
        "%s has %s in column %s, which cannot be read as %s. Convert it with SQL in select%s."
            .formatted(source, from.simpleString(), column, to.simpleString(), example));
  }

  private static Conversion arrays(Conversion element) {
    return value -> {
      List<@Nullable Object> items = new ArrayList<>();
      for (Object item : items(value)) {
        items.add(item == null ? null : element.apply(item));
      }
      return items;
    };
  }

  private static Conversion maps(Conversion key, Conversion entry) {
    return value -> {
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (Object item : items(value)) {
        Tuple2<?, ?> pair =
            item instanceof Map.Entry<?, ?> it
                ? new Tuple2<>(it.getKey(), it.getValue())
                : (Tuple2<?, ?>) item;
        Object converted = key.apply(pair._1());
        if (entries.containsKey(converted)) {
          throw new Unfit(pair._1(), "becomes a key that the map has already. Correct it.");
        }
        entries.put(converted, pair._2() == null ? null : entry.apply(pair._2()));
      }
      return entries;
    };
  }

  /** Spark hands over Scala's collections, and an earlier conversion Java's. */
  private static Iterable<?> items(Object collection) {
    if (collection instanceof scala.collection.Iterable<?> items) {
      return Sql.list(items.iterator());
    }
    return collection instanceof Map<?, ?> map ? map.entrySet() : (Iterable<?>) collection;
  }

  /** By name. A field that {@code to} lacks is dropped, and one that {@code from} lacks is null. */
  private Conversion structs(StructType from, StructType to) {
    int[] positions = new int[to.length()];
    Conversion[] fields = new Conversion[to.length()];
    for (int i = 0; i < positions.length; i++) {
      StructField field = ColumnNames.find(from, to.apply(i).name()).orElse(null);
      positions[i] = field == null ? -1 : from.fieldIndex(field.name());
      DataType type = to.apply(i).dataType();
      fields[i] = between(field == null ? type : field.dataType(), type);
    }
    return value -> {
      @Nullable Object[] values = new Object[positions.length];
      for (int i = 0; i < positions.length; i++) {
        Object field = positions[i] < 0 ? null : ((Row) value).get(positions[i]);
        values[i] = field == null ? null : fields[i].apply(field);
      }
      return RowFactory.create(values);
    };
  }

  private static Object truth(Object value) {
    return switch (ColumnNames.fold(value.toString().strip())) {
      case "true", "t", "yes", "y", "1", "1.0" -> true;
      case "false", "f", "no", "n", "0", "0.0" -> false;
      default ->
          throw new Unfit(
              value, "is neither true nor false. Correct it, or translate it with SQL in select.");
    };
  }
}
