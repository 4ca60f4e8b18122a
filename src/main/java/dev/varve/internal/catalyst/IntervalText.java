package dev.varve.internal.catalyst;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.apache.spark.sql.catalyst.util.IntervalUtils;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/** Reads an interval such as "1 week" as Delta reads one in a table property. */
public final class IntervalText {

  private IntervalText() {}

  public static Duration parse(String text) {
    CalendarInterval interval = IntervalUtils.stringToInterval(UTF8String.fromString(text));
    return Duration.ofDays(interval.days).plus(interval.microseconds, ChronoUnit.MICROS);
  }
}
