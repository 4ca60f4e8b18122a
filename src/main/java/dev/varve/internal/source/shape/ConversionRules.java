package dev.varve.internal.source.shape;

import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.catalyst.LegacyTimes;
import dev.varve.internal.schema.FieldPath;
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
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the conversion of one column. Spark's {@code try_cast} will not do: it rounds, cuts off a
 * time of day, moves a time that the clocks skip, and gives no reason for a null.
 */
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

  /** Why the first pair of types so far that has no conversion cannot be loaded. */
  public Optional<RefusedException> refusal() {
    return Optional.ofNullable(refusal);
  }

  /** Where two types have no conversion, only nulls pass, and there is a {@link #refusal}. */
  public Conversion between(DataType from, DataType to) {
    if (from.equals(to) || from instanceof NullType) {
      return value -> value;
    }
    if (NestedTypes.areAlike(from, to)) {
      return nested(from, to);
    }
    Conversion modern = LegacyTimes::toJavaTime;
    boolean text = from.equals(StringType);
    boolean number = from instanceof NumericType;
    if (to instanceof NumericType && (text || number)) {
      return text ? NumberConversions.fromText(to, locale) : NumberConversions.to(to);
    }
    if (Types.isTime(to) && (text || Types.isTime(from))) {
      return (text ? new TimeConversions.Parser(format, locale) : modern)
          .then(TimeConversions.to(to, zone));
    }
    if (Types.isTime(to) && Types.isInteger(from) && format != null) {
      return between(from, StringType).then(between(StringType, to));
    }
    if (to.equals(BooleanType) && (text || number)) {
      return between(from, StringType).then(ConversionRules::truth);
    }
    if (to.equals(StringType) && number) {
      // The scale of JSON's decimals depends on the other rows, so it must not show.
      return NumberConversions.toText(!json);
    }
    if (to.equals(StringType) && (Types.isTime(from) || from.equals(BooleanType))) {
      return modern.then(Object::toString);
    }
    if (to instanceof NumericType && from.equals(BooleanType)) {
      Conversion convert = NumberConversions.to(to);
      return value -> convert.apply((Boolean) value ? 1 : 0);
    }
    String example =
        number && Types.isTime(to)
            ? ", such as timestamp_millis(" + column + ")"
            : from.equals(BinaryType) || to.equals(BinaryType)
                ? ", such as base64 or unbase64"
                : "";
    String why =
        "%s has %s in column %s, which cannot be read as %s. Convert it with SQL in select%s."
            .formatted(source, from.simpleString(), column, to.simpleString(), example);
    refusal = refusal == null ? new RefusedException(why) : refusal;
    return value -> {
      throw new Unfit(value, "cannot be converted. " + why);
    };
  }

  /** By name. A field that {@code to} lacks is dropped, and one that {@code from} lacks is null. */
  private Conversion nested(DataType from, DataType to) {
    List<Conversion> parts = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    for (StructField part : FieldPath.steps(to)) {
      Optional<StructField> given = FieldPath.step(from, part.name());
      parts.add(between(given.orElse(part).dataType(), part.dataType()));
      positions.add(given.map(FieldPath.steps(from)::indexOf).orElse(-1));
    }
    if (to instanceof StructType) {
      return structs(parts, positions);
    }
    return to instanceof MapType ? maps(parts.get(0), parts.get(1)) : arrays(parts.get(0));
  }

  /** Spark hands over Scala's collections, which a row turns into Java's. */
  private static Conversion arrays(Conversion element) {
    return value -> {
      List<?> items = value instanceof List<?> it ? it : RowFactory.create(value).getList(0);
      return items.stream().map(it -> it == null ? null : element.apply(it)).toList();
    };
  }

  private static Conversion maps(Conversion keys, Conversion values) {
    return value -> {
      Map<?, ?> given = value instanceof Map<?, ?> it ? it : RowFactory.create(value).getJavaMap(0);
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      given.forEach(
          (key, item) -> {
            Object converted = keys.apply(key);
            if (entries.containsKey(converted)) {
              throw new Unfit(key, "becomes a key that the map has already. Correct it.");
            }
            entries.put(converted, item == null ? null : values.apply(item));
          });
      return entries;
    };
  }

  private static Conversion structs(List<Conversion> fields, List<Integer> positions) {
    return value -> {
      @Nullable Object[] values = new Object[fields.size()];
      for (int i = 0; i < values.length; i++) {
        Object field = positions.get(i) < 0 ? null : ((Row) value).get(positions.get(i));
        values[i] = field == null ? null : fields.get(i).apply(field);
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
