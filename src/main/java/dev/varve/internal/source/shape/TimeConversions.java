package dev.varve.internal.source.shape;

import static org.apache.spark.sql.types.DataTypes.DateType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.source.shape.Conversion.Unfit;
import dev.varve.model.InvalidJobException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Conversions to dates and times, which travel as LocalDate, LocalDateTime and Instant. */
public final class TimeConversions {

  /** The spellings of a day that leave no doubt, given a year of four digits. */
  private static final String DAY =
      "[uuuu-MM-dd][uuuu/MM/dd][d MMMM uuuu][d MMM uuuu][d-MMM-uuuu][MMMM d, uuuu][MMM d, uuuu]";

  private static final int LAST_YEAR = 9999;

  private TimeConversions() {}

  /** Such a day, then any time as ISO 8601, databases and spreadsheets write it. */
  private static DateTimeFormatter unambiguous(Locale locale) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(DAY + "[['T'][ ]HH:mm[:ss")
        .optionalStart()
        .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
        .appendPattern("]][[ ][XXX][X]['['VV']'][VV]]]")
        .toFormatter(locale)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  /** Reads text as what it says: a date, a time without a zone, or an instant. */
  public static final class Parser implements Conversion {

    private static final long serialVersionUID = 1L;
    private static final String PLAIN = "0000-00-00 00:00:00";

    private final @Nullable String format;
    private final Locale locale;
    private transient @Nullable DateTimeFormatter formatter;

    public Parser(@Nullable String format, @Nullable Locale locale) {
      this.format = format;
      this.locale = Objects.requireNonNullElse(locale, Locale.ENGLISH);
      this.formatter = formatter();
    }

    @Override
    public Object apply(Object value) {
      if (formatter == null) {
        formatter = formatter();
      }
      String text = value.toString().strip();
      try {
        return format == null && isPlain(text) ? plain(text) : resolve(formatter.parse(text));
      } catch (DateTimeException e) {
        throw new Unfit(
            value,
            format == null
                ? "is not an ISO date or time such as 2026-03-14 or 2026-03-14 09:30:00. Correct it, or give the column's format in types, such as dd/MM/yyyy."
                : "is not a date or time in the format %s. Correct it, or the column's format and locale in types."
                    .formatted(format));
      }
    }

    /**
     * Nearly all text has one of two shapes, which a formatter takes many times as long to read.
     */
    private static boolean isPlain(String text) {
      boolean plain = text.length() == "0000-00-00".length() || text.length() == PLAIN.length();
      for (int i = 0; plain && i < text.length(); i++) {
        char found = text.charAt(i);
        plain =
            PLAIN.charAt(i) == (found >= '0' && found <= '9' ? '0' : found == 'T' ? ' ' : found);
      }
      return plain;
    }

    private static Object plain(String text) {
      LocalDate date = LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10));
      return text.length() < PLAIN.length()
          ? date
          : date.atTime(number(text, 11, 13), number(text, 14, 16), number(text, 17, 19));
    }

    private static int number(String text, int start, int end) {
      return Integer.parseInt(text, start, end, 10);
    }

    private DateTimeFormatter formatter() {
      if (format == null) {
        return unambiguous(locale);
      }
      try {
        return new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(format)
            .parseDefaulting(ChronoField.ERA, 1)
            .toFormatter(locale)
            .withResolverStyle(ResolverStyle.STRICT);
      } catch (IllegalArgumentException e) {
        throw new InvalidJobException(
            "The format %s in types is not valid: %s.".formatted(format, e.getMessage()), e);
      }
    }

    private Object resolve(TemporalAccessor parsed) {
      LocalDate date = LocalDate.from(parsed);
      // A pattern's year also takes a sign and more digits, but only an era says that is meant.
      boolean era = format != null && format.contains("G");
      if (date.getYear() > LAST_YEAR || (date.getYear() < 0 && !era)) {
        throw new DateTimeException("The year is not one of four digits");
      }
      // An hour of 1 to 12 with no AM or PM gives no time, and must not pass for midnight.
      boolean timed =
          parsed.query(TemporalQueries.localTime()) != null
              || parsed.isSupported(ChronoField.HOUR_OF_AMPM)
              || parsed.isSupported(ChronoField.MINUTE_OF_HOUR);
      if (!timed) {
        return date;
      }
      LocalDateTime local = date.atTime(LocalTime.from(parsed));
      ZoneId zone =
          parsed.isSupported(ChronoField.OFFSET_SECONDS)
              ? ZoneOffset.from(parsed)
              : parsed.query(TemporalQueries.zone());
      return zone == null ? local : instant(local, zone);
    }
  }

  /** From any other date or time. One that has no zone is in {@code zone}. */
  static Conversion to(DataType type, ZoneId zone) {
    boolean toDate = type.equals(DateType);
    boolean toInstant = type.equals(TimestampType);
    return value -> {
      if (value instanceof LocalDate date) {
        return toDate
            ? date
            : toInstant ? date.atStartOfDay(zone).toInstant() : date.atStartOfDay();
      }
      LocalDateTime local =
          value instanceof Instant it ? LocalDateTime.ofInstant(it, zone) : (LocalDateTime) value;
      if (!local.truncatedTo(ChronoUnit.MICROS).equals(local)) {
        throw new Unfit(
            value,
            "is finer than the microseconds that a timestamp keeps. Cut it with SQL in select.");
      }
      if (toDate && !local.equals(local.toLocalDate().atStartOfDay(zone).toLocalDateTime())) {
        throw new Unfit(
            value,
            "has a time of day in %s, which a date would lose. Make the column a timestamp in types, or use to_date in select."
                .formatted(zone));
      }
      if (toInstant) {
        return value instanceof Instant ? value : instant(local, zone);
      }
      return toDate ? local.toLocalDate() : local;
    };
  }

  private static Instant instant(LocalDateTime local, ZoneId zone) {
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw new Unfit(
          local,
          "%s in %s, where the clocks change then. Write it with its offset, check the job's timezone, or make the column a timestamp_ntz in types."
              .formatted(offsets.isEmpty() ? "does not exist" : "occurs twice", zone));
    }
    return local.toInstant(offsets.get(0));
  }
}
