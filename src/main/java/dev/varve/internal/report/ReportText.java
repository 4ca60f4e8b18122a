package dev.varve.internal.report;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** How the page spells numbers, times and long values. The template does the escaping. */
final class ReportText {

  /** The most characters that the page shows of any name or value. */
  static final int LONGEST = 100;

  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

  private ReportText() {}

  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String count(long number, String noun) {
    return count(number) + " " + plural(number, noun);
  }

  static String plural(long number, String noun) {
    return number == 1 ? noun : noun + "s";
  }

  /** A coordinate or a percentage, as SVG and CSS read it. */
  static String measure(double number) {
    return String.format(Locale.ROOT, "%.2f", number);
  }

  static String time(Instant at, ZoneId zone) {
    return TIME.format(LocalDateTime.ofInstant(at, zone)).replaceFirst(" 00:00:00$", "");
  }

  static String cut(String text) {
    return text.codePointCount(0, text.length()) <= LONGEST
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST - 1)) + "…";
  }
}
