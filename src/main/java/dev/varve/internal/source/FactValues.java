package dev.varve.internal.source;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.rtrim;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.unix_date;
import static org.apache.spark.sql.functions.unix_micros;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.DateType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.catalyst.LegacyTimes;
import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.source.shape.CharColumns;
import dev.varve.internal.source.shape.Conversion;
import dev.varve.internal.source.shape.ConversionRules;
import dev.varve.internal.source.shape.KnownKeys;
import dev.varve.internal.source.shape.NumberConversions;
import dev.varve.internal.source.shape.TextKeys;
import dev.varve.internal.source.shape.TimeConversions;
import dev.varve.internal.source.shape.Types;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.TidyText;
import dev.varve.job.ColumnType;
import dev.varve.job.Job;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * A fact's key and time in the dimension's terms. Facts stay in their owner's session, so nothing
 * here may depend on that session's time zone, ANSI mode or choice of Java types.
 */
public final class FactValues {

  private FactValues() {}

  /** The type of a key column in a table that facts create. */
  public static DataType keyType(Job job, String keyColumn, StructField fact) {
    DataType type = Types.declared(job, keyColumn, fact.dataType());
    if (Types.isVoid(type)) {
      throw new RefusedException(
          "The facts' column %s has no values that tell its type. Give %s one in types."
              .formatted(fact.name(), keyColumn));
    }
    return type;
  }

  /** A fact column as a load would read it. The facts keep their own spelling. */
  public static Column tidied(StructField fact) {
    if (fact.metadata().contains(FactFiles.DELIMITED) && fact.dataType().equals(StringType)) {
      UDF1<@Nullable String, @Nullable String> tidy = TidyText::of;
      return udf(tidy, StringType).apply(ColumnNames.column(fact.name()));
    }
    return TextKeys.composed(CharColumns.unpadded(fact), fact.dataType());
  }

  /** A table's key column, which may be spelled as no load would now, in a fact column's terms. */
  public static Column storedKey(StructField key, StructField fact) {
    Column stored = ColumnNames.column(key.name());
    DataType type = fact.dataType();
    if (!key.dataType().equals(StringType)) {
      return TextKeys.composed(stored, key.dataType());
    }
    if (type instanceof DecimalType) {
      return regexp_replace(stored, KnownKeys.EMPTY_FRACTION, "$1");
    }
    if (Types.isFloating(type)) {
      Conversion plain =
          NumberConversions.fromText(type, null).then(NumberConversions.toText(false));
      // Only what a float may have been stored as: the code 007 is not the number 7.
      Column fraction = stored.rlike("^-?(0|[1-9]\\d*)\\.\\d+(E-?\\d+)?$");
      return coalesce(when(fraction, plain.of(stored, StringType)), stored);
    }
    boolean padded = type.equals(StringType) && CharColumns.isPadded(fact);
    return TextKeys.composed(padded ? rtrim(stored) : stored, StringType);
  }

  /** A fact column in the type of a key column, or null where that type has no equal value. */
  public static Column key(Job job, StructField fact, StructField key) {
    return key(job, fact, key, job.types().get(key.name()));
  }

  /** The same, but text that is not in the job's format may be spelled as {@code show} does. */
  public static Column listedKey(Job job, StructField given, StructField key) {
    Column value = key(job, given, key);
    boolean text = Types.plain(given.dataType()).equals(StringType);
    return text ? coalesce(value, key(job, given, key, null)) : value;
  }

  private static Column key(
      Job job, StructField fact, StructField key, @Nullable ColumnType declared) {
    DataType from = Types.plain(fact.dataType());
    DataType to = key.dataType();
    Column value = tidied(fact);
    if (Types.fits(from, to)) {
      return value.cast(to);
    }
    if (!hasFieldsOf(from, to) || !hasFieldsOf(to, from)) {
      throw new RefusedException(
          "The facts' column %s is %s, but the key %s is %s. Give it the same fields first."
              .formatted(fact.name(), from.simpleString(), key.name(), to.simpleString()));
    }
    ConversionRules rules =
        new ConversionRules("A fact", false, fact.name(), declared, job.timezone());
    Conversion conversion = rules.between(from, to);
    if (rules.refusal().isPresent()) {
      throw rules.refusal().get();
    }
    return conversion.of(value, to);
  }

  private static boolean hasFieldsOf(DataType type, DataType other) {
    return FieldPath.in("", other).stream().allMatch(field -> field.isIn(type));
  }

  /** The tick of a column of dates, times or ISO text. Text that is no time fails the query. */
  public static Column tick(Job job, StructField at) {
    Grain grain = Grain.of(job);
    DataType type = Types.plain(at.dataType());
    Column value = ColumnNames.column(at.name());
    if (type.equals(grain.days() ? DateType : TimestampType)) {
      return grain.days() ? unix_date(value).cast(LongType) : unix_micros(value);
    }
    if (!Types.isTime(type) && !type.equals(StringType) && !Types.isVoid(type)) {
      throw new RefusedException(
          "The facts' column %s is %s, not a date or time. Convert it first, as with timestamp_millis or to_date."
              .formatted(at.name(), type.simpleString()));
    }
    return udf(new Ticks(at.name(), grain, new TimeConversions.Parser(null, null)), LongType)
        .apply(value);
  }

  private record Ticks(String column, Grain grain, Conversion parser)
      implements UDF1<@Nullable Object, @Nullable Long> {

    @Override
    public @Nullable Long call(@Nullable Object value) {
      if (value == null || (value instanceof String text && text.isBlank())) {
        return null;
      }
      Object time = value instanceof String ? parser.orNull(value) : LegacyTimes.toJavaTime(value);
      if (time instanceof Instant instant) {
        return grain.tick(instant);
      }
      if (time instanceof LocalDate date) {
        return grain.tick(date.atStartOfDay());
      }
      if (!(time instanceof LocalDateTime local)) {
        throw refusal(value, "is not an ISO date or time such as 2026-03-14 09:30:00");
      }
      if (!grain.days() && grain.zone().getRules().getValidOffsets(local).size() != 1) {
        throw refusal(
            value, "needs an offset, since the clocks of " + grain.zone() + " change then");
      }
      return grain.tick(local);
    }

    private RefusedException refusal(Object value, String why) {
      return new RefusedException(
          "A fact has '%s' in column %s, which %s. Correct it, or make the column a timestamp first."
              .formatted(StringUtils.abbreviate(value.toString(), 100), column, why));
    }
  }
}
