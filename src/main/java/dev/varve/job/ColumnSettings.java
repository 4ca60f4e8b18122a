package dev.varve.job;

import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** Reads the entries of a job's {@code columns} and {@code types}. */
final class ColumnSettings {

  static final List<String> RULE = List.of("role", "previous", "current");
  static final List<String> TYPE = List.of("type", "format", "locale");

  private static final List<DataType> TIMES =
      List.of(DataTypes.DateType, DataTypes.TimestampType, DataTypes.TimestampNTZType);

  private ColumnSettings() {}

  static ColumnRule rule(Setting column) {
    if (!column.isSection()) {
      return new ColumnRule(column.choice(Role.values(), Role::label), null, column.shared());
    }
    Role role = column.allowing(RULE).get("role").choice(Role.values(), Role::label);
    if (role != Role.PREVIOUS) {
      column.forbid(List.of("previous"), "goes with role 3 only.");
    }
    if (role != Role.HYBRID) {
      column.forbid(List.of("current"), "goes with role 6 only.");
    }
    Setting companion = column.get(role == Role.PREVIOUS ? "previous" : "current");
    return new ColumnRule(role, companion.optional(Setting::text).orElse(null), column.shared());
  }

  static ColumnType type(Setting column) {
    if (!column.isSection()) {
      return new ColumnType(sparkType(column), null, null, column.shared());
    }
    DataType type = sparkType(column.get("type"));
    column.allowing(TYPE);
    return new ColumnType(
        type,
        column.get("format").optional(it -> format(it, type)).orElse(null),
        column.get("locale").optional(ColumnSettings::locale).orElse(null),
        column.shared());
  }

  private static DataType sparkType(Setting setting) {
    String text = setting.text();
    DataType type = parseOrVoid(text);
    // Spark reads "big int" as a struct with the field "big".
    boolean accident = type instanceof StructType && !text.matches("(?is)struct\\s*<.*");
    if (accident || type.equals(DataTypes.NullType)) {
      throw setting.problem(
          "is \"%s\", which is not a Spark type such as string, bigint, date, timestamp or"
                  .formatted(text)
              + " \"decimal(12,2)\". Inside { }, a type with a comma needs quotes.");
    }
    if (ColumnType.isCollated(type)) {
      throw setting.problem(ColumnType.NO_COLLATION);
    }
    // Spark cannot cast to a length, and padding or cutting would alter values.
    return type instanceof VarcharType || type instanceof CharType ? DataTypes.StringType : type;
  }

  private static DataType parseOrVoid(String text) {
    try {
      return DataType.fromDDL(text);
    } catch (Exception e) {
      // Scala throws its checked exceptions undeclared, so they cannot be caught by name.
      if (e instanceof SparkThrowable || e instanceof ArithmeticException) {
        return DataTypes.NullType;
      }
      throw e;
    }
  }

  private static String format(Setting setting, DataType type) {
    String format = setting.text();
    if (!TIMES.contains(type)) {
      throw setting.problem("is for dates and timestamps. For a number's marks, give a locale.");
    }
    try {
      DateTimeFormatter unused = DateTimeFormatter.ofPattern(format, Locale.ROOT);
    } catch (IllegalArgumentException e) {
      throw setting.problem("is not a pattern like dd/MM/yyyy HH:mm: " + e.getMessage() + ".");
    }
    // These slips are valid patterns, and would read every value as another time.
    String letters = format.replaceAll("'[^']*'", "");
    boolean month = letters.contains("M") || letters.contains("L");
    if (letters.contains("Y")
        || (letters.contains("D") && month)
        || (letters.contains("m") && !month && !letters.contains("D"))
        || (letters.contains("h") && !letters.contains("a"))
        || letters.matches(".*[Hh]:M.*")) {
      throw setting.problem(
          "is \"%s\", but letter case matters: yyyy is the year, MM the month, dd the day, HH the"
                  .formatted(format)
              + " hour (hh with a for AM and PM), and mm the minute.");
    }
    return format;
  }

  private static Locale locale(Setting setting) {
    Locale locale = Locale.forLanguageTag(setting.text().replace('_', '-'));
    if (locale.getLanguage().isEmpty()
        || !Arrays.asList(Locale.getAvailableLocales()).contains(locale)) {
      throw setting.problem(
          "is \"%s\", which is not a locale such as de or en-GB.".formatted(setting.text()));
    }
    return locale;
  }
}
