package dev.varve.internal.source.shape;

import static org.apache.spark.sql.types.DataTypes.FloatType;

import dev.varve.internal.source.shape.Conversion.Unfit;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** Conversions to numbers. */
public final class NumberConversions {

  /** Longer than any double in plain digits. Parsing takes time by the square of the length. */
  private static final int MAX_LENGTH = 1100;

  private static final Pattern POINT_OR_THOUSANDS = Pattern.compile("[+-]?[1-9]\\d{0,2}\\.\\d{3}");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");

  private NumberConversions() {}

  /** From any other number. */
  public static Conversion to(DataType type) {
    return value -> {
      if (!(value instanceof Double || value instanceof Float)) {
        return fit(value instanceof BigDecimal it ? it : new BigDecimal(value.toString()), type);
      }
      double binary = ((Number) value).doubleValue();
      if (Types.isFloating(type)
          && Double.compare(floating(binary, type).doubleValue(), binary) == 0) {
        return floating(binary, type);
      }
      if (!Double.isFinite(binary)) {
        throw loses(value, type);
      }
      return fit(isWhole(type) ? everyDigit(value) : new BigDecimal(value.toString()), type);
    };
  }

  /**
   * To text in plain digits, with no point in a whole number.
   *
   * @param keepScale whether a decimal that is not whole keeps its trailing zeros
   */
  public static Conversion toText(boolean keepScale) {
    return value -> {
      if (value instanceof BigDecimal exact) {
        BigDecimal bare = exact.stripTrailingZeros();
        return (keepScale && bare.scale() > 0 ? exact : bare).toPlainString();
      }
      boolean binary = value instanceof Double || value instanceof Float;
      return binary && Double.isFinite(((Number) value).doubleValue())
          ? everyDigit(value).stripTrailingZeros().toPlainString()
          : value.toString();
    };
  }

  /** The digits of a float or double, unless it is so large that it stands for many integers. */
  private static BigDecimal everyDigit(Object value) {
    double gap = value instanceof Float it ? Math.ulp(it) : Math.ulp((Double) value);
    if (gap > 1) {
      throw new Conversion.Rounded(
          value,
          "is too large for a %s to keep its last digits. Export it as text or as an integer, or convert it with SQL in select."
              .formatted(value instanceof Float ? "float" : "double"));
    }
    return new BigDecimal(value.toString());
  }

  public static Conversion fromText(DataType type, @Nullable Locale locale) {
    Conversion plain = locale == null ? unambiguous(type) : withoutMarks(locale);
    boolean floating = Types.isFloating(type);
    boolean integer = isWhole(type);
    return value -> {
      String text = value.toString().strip().replace('\u2212', '-');
      if (floating && NOT_FINITE.matcher(text).matches()) {
        double infinity =
            text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        return floating(text.equalsIgnoreCase("nan") ? Double.NaN : infinity, type);
      }
      BigDecimal number = parse(value, (String) plain.apply(text));
      if (integer && number.scale() < 0 && number.signum() != 0) {
        throw new Conversion.Rounded(
            value,
            "has lost its last digits, as happens to long numbers in a spreadsheet. Export it in full.");
      }
      return fit(number, type);
    };
  }

  private static BigDecimal parse(Object value, String text) {
    try {
      if (text.length() <= MAX_LENGTH) {
        return new BigDecimal(text);
      }
    } catch (NumberFormatException e) {
      throw new Unfit(
          value,
          "is not a plain number such as -1234.5. Correct it, or give the column's locale in types for decimal commas and thousands marks.");
    }
    throw new Unfit(value, "is too long for a number. Correct it.");
  }

  /** Three digits after a point, in a column that keeps fewer, may well be a group of thousands. */
  private static Conversion unambiguous(DataType type) {
    boolean keepsThree =
        Types.isFloating(type) || (type instanceof DecimalType it && it.scale() >= 3);
    return value -> {
      String text = (String) value;
      boolean suspect = !keepsThree && text.length() > 4 && text.charAt(text.length() - 4) == '.';
      if (suspect && POINT_OR_THOUSANDS.matcher(text).matches()) {
        throw new Unfit(
            value,
            "has three digits after the point, more than %s keeps, so the point may mark thousands. Give the column's locale or a wider type in types."
                .formatted(type.simpleString()));
      }
      return text;
    };
  }

  /** DecimalFormat takes a thousands mark anywhere, and would read 1.5 in German as 15. */
  private static Conversion withoutMarks(Locale locale) {
    DecimalFormatSymbols symbols = DecimalFormatSymbols.getInstance(locale);
    char point = symbols.getDecimalSeparator();
    char group = symbols.getGroupingSeparator();
    String marks =
        group == '.' || group == ',' ? "[\\h'\u2019" + group + "]" : "[\\h'\u2019\u066c]";
    Pattern mark = Pattern.compile(marks);
    Pattern number =
        Pattern.compile(
            "[+-]?(\\d*|[1-9]\\d{0,2}(%s\\d{2,3}){0,12}%s\\d{3})([%s]\\d+)?([eE][+-]?\\d+)?"
                .formatted(marks, marks, point));
    return value -> {
      if (!number.matcher((String) value).matches()) {
        throw new Unfit(
            value,
            "is not a number as the locale %s writes it. Correct it, or the column's locale in types."
                .formatted(locale.toLanguageTag()));
      }
      return mark.matcher((String) value).replaceAll("").replace(point, '.');
    };
  }

  private static Object fit(BigDecimal number, DataType type) {
    if (Types.isFloating(type)) {
      Number near = floating(number.doubleValue(), type);
      if (Double.isFinite(near.doubleValue()) && standsFor(near, number)) {
        return near;
      }
      throw loses(number, type);
    }
    // Checked first, because 1e999999999 would take minutes to write out.
    if (Math.abs((long) number.scale()) > MAX_LENGTH) {
      throw loses(number, type);
    }
    try {
      return exactly(number, type);
    } catch (ArithmeticException e) {
      throw loses(number, type);
    }
  }

  private static Number exactly(BigDecimal number, DataType type) {
    if (type instanceof DecimalType decimal) {
      BigDecimal scaled = number.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
      if (scaled.precision() > decimal.precision()) {
        throw loses(number, type);
      }
      return scaled;
    }
    return switch (type.defaultSize()) {
      case Byte.BYTES -> number.byteValueExact();
      case Short.BYTES -> number.shortValueExact();
      case Integer.BYTES -> number.intValueExact();
      default -> number.longValueExact();
    };
  }

  /** Whether a float or double, written to as many digits as {@code number} has, gives it back. */
  private static boolean standsFor(Number near, BigDecimal number) {
    MathContext digits = new MathContext(number.stripTrailingZeros().precision());
    return new BigDecimal(near.toString()).compareTo(number) == 0
        || new BigDecimal(near.doubleValue()).round(digits).compareTo(number) == 0;
  }

  private static Number floating(double value, DataType type) {
    if (type.equals(FloatType)) {
      return (float) value;
    }
    return value;
  }

  private static boolean isWhole(DataType type) {
    return Types.isInteger(type) || (type instanceof DecimalType it && it.scale() == 0);
  }

  private static Unfit loses(Object value, DataType type) {
    return new Unfit(
        value,
        "does not fit %s without loss. Correct it, or give the column a wider type in types."
            .formatted(type.simpleString()));
  }
}
