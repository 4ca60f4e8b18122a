package dev.varve.internal.source.files;

import dev.varve.model.RefusedException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path, or one name in it. Only {@code {date}} and {@code *} are special, so that brackets and
 * braces, which Hadoop's globs would take for patterns, are just characters.
 */
public final class PathPattern {

  private static final String DATE = "{date}";
  private static final Pattern WILDCARD = Pattern.compile("\\{date}|\\*");
  private static final Pattern A_DATE = Pattern.compile("(\\d{4}-\\d{2}-\\d{2}|\\d{8})");

  private final String text;
  private final Pattern regex;

  PathPattern(String text) {
    this.text = text;
    this.regex = regex(text);
  }

  public static boolean isDated(String path) {
    return path.contains(DATE);
  }

  static boolean hasWildcard(String path) {
    return WILDCARD.matcher(path).find();
  }

  /** The path up to the first name that has a wildcard. */
  public static String root(String path) {
    Matcher wildcard = WILDCARD.matcher(path);
    return wildcard.find() ? path.substring(0, path.lastIndexOf('/', wildcard.start()) + 1) : path;
  }

  /** The end of a dated path in which a * picks the parts of one snapshot, or nothing. */
  public static String parts(String path) {
    int folder = path.indexOf('/', path.lastIndexOf(DATE));
    return folder > 0 && path.indexOf('*', folder) > 0 ? path.substring(folder) : "";
  }

  boolean matches(String name) {
    return regex.matcher(name).matches();
  }

  /**
   * Whether a name that does not match looks as if it was meant to. The files of other jobs in the
   * same folder, such as {@code customer_address_{date}} beside {@code customer_{date}}, do not.
   */
  boolean nearlyMatches(String name) {
    if (matches(name.replaceFirst("(?i)\\.(gz|bz2|deflate|snappy|lz4|zst|zip)$", ""))) {
      return true;
    }
    if (!isDated(text)) {
      return false;
    }
    String start = text.substring(0, text.indexOf(DATE));
    // Where * stands for the start, any name might have a number somewhere, so its ending counts.
    String ending = start.contains("*") ? bare(text.replaceFirst(".*[.}*]", "")) : "";
    return regex(bare(start), "\\d{2}.*" + Pattern.quote(ending)).matcher(bare(name)).matches()
        || (!start.replace("*", "").isEmpty()
            && !A_DATE.matcher(name).find()
            && regex(text.replace(DATE, "*")).matcher(name).matches());
  }

  /** The date in a path that matches. */
  Optional<LocalDate> date(String path) {
    Matcher match = regex.matcher(path);
    if (!match.matches()) {
      return Optional.empty();
    }
    List<LocalDate> dates = new ArrayList<>();
    for (int group = 1; group <= match.groupCount(); group++) {
      dates.add(parse(match.group(group), path));
    }
    if (dates.stream().distinct().count() > 1) {
      throw new RefusedException(
          "%s has more than one date. Write * for the one that is not the as-of.".formatted(path));
    }
    return Optional.of(dates.get(0));
  }

  private static String bare(String name) {
    return name.replaceAll("[-_. ]", "");
  }

  private static Pattern regex(String pattern) {
    return regex(pattern, "");
  }

  private static Pattern regex(String pattern, String rest) {
    StringBuilder regex = new StringBuilder();
    Matcher wildcard = WILDCARD.matcher(pattern);
    int from = 0;
    while (wildcard.find()) {
      regex.append(Pattern.quote(pattern.substring(from, wildcard.start())));
      if (wildcard.group().equals(DATE)) {
        // Else * would take the first digits of a longer number, and leave a wrong date.
        regex.append(pattern.startsWith("*", wildcard.start() - 1) ? "(?<!\\d)" : "");
        regex.append(A_DATE.pattern());
      } else {
        regex.append("[^/]*?");
      }
      from = wildcard.end();
    }
    // Regardless of case, or a day that was saved as .CSV would silently be left out.
    return Pattern.compile(
        regex + Pattern.quote(pattern.substring(from)) + rest, Pattern.CASE_INSENSITIVE);
  }

  private static LocalDate parse(String text, String path) {
    try {
      return LocalDate.parse(text.replace("-", ""), DateTimeFormatter.BASIC_ISO_DATE);
    } catch (DateTimeParseException e) {
      throw new RefusedException(
          "%s has %s where its date should be. Rename it with the year, the month and the day, in that order."
              .formatted(path, text),
          e);
    }
  }
}
