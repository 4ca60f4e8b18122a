package dev.varve.internal.text;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** How numbers, times and long values are spelled for people, in a terminal or on a page. */
public final class Wording {

  private Wording() {}

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Such as "1,200 rows". */
  public static String count(long number, String noun) {
    return number(number) + " " + plural(number, noun);
  }

  public static String plural(long number, String noun) {
    return number == 1 ? noun : noun + "s";
  }

  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** With no offset, and with midnight left out. */
  public static String exactTime(Instant at, ZoneId zone) {
    String iso = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(at.atZone(zone));
    return iso.replace('T', ' ').replaceFirst(" 00:00:00$", "");
  }

  /** The same in whole seconds. */
  public static String time(Instant at, ZoneId zone) {
    return exactTime(at.truncatedTo(ChronoUnit.SECONDS), zone);
  }

  public static String shorten(String text, int length) {
    return text.codePointCount(0, text.length()) <= length
        ? text
        : text.substring(0, text.offsetByCodePoints(0, length - 1)) + "…";
  }
}
