package dev.varve.cli.command;

import dev.varve.cli.output.RowFormat;
import dev.varve.model.InvalidJobException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.EnumUtils;

/** What was typed after a command's name. A value of the wrong form is refused when it is read. */
public record Arguments(Map<Option, List<String>> given) {

  public static final Arguments NONE = new Arguments(Map.of());

  public Arguments with(Option option, String value) {
    List<String> values = new ArrayList<>(all(option));
    values.add(value);
    Map<Option, List<String>> more = new HashMap<>(given);
    more.put(option, values);
    return new Arguments(more);
  }

  boolean has(Option option) {
    return given.containsKey(option);
  }

  List<String> all(Option option) {
    return given.getOrDefault(option, List.of());
  }

  Optional<String> optional(Option option) {
    return all(option).stream().findFirst();
  }

  /** The value of an operand or a required option. */
  String get(Option option) {
    return optional(option).orElseThrow();
  }

  /** The value, if there is one. It must match {@code regex}, which {@code expected} describes. */
  Optional<String> matching(Option option, String regex, String expected) {
    Optional<String> value = optional(option);
    if (value.isPresent() && !value.get().matches(regex)) {
      throw wrong(option, value.get(), expected);
    }
    return value;
  }

  Optional<Integer> count(Option option) {
    return matching(option, "[1-9]\\d{0,8}", "a whole number of at least 1").map(Integer::valueOf);
  }

  RowFormat format(Option option) {
    String word = optional(option).orElse("table");
    return Optional.ofNullable(EnumUtils.getEnumIgnoreCase(RowFormat.class, word))
        .orElseThrow(() -> wrong(option, word, "table, csv or json"));
  }

  /** Values of the form {@code NAME=VALUE}, each cut at its first equals sign. */
  Map<String, String> pairs(Option option) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String text : all(option)) {
      String[] pair = text.split("=", 2);
      if (pair.length < 2 || pair[0].isBlank()) {
        throw wrong(option, text, option.valueName());
      }
      if (pairs.keySet().stream().anyMatch(pair[0]::equalsIgnoreCase)) {
        throw new InvalidJobException("%s names %s twice.".formatted(option, pair[0]));
      }
      pairs.put(pair[0], pair[1]);
    }
    return pairs;
  }

  List<LocalDate> dates(Option option) {
    return all(option).stream().map(text -> date(option, text)).toList();
  }

  /** A date or an ISO time, which lies in {@code zone} unless it gives its own offset. */
  public Optional<Instant> time(Option option, ZoneId zone) {
    return optional(option)
        .map(
            text ->
                text.length() <= 10
                    ? date(option, text).atStartOfDay(zone).toInstant()
                    : instant(option, text, zone).truncatedTo(ChronoUnit.MICROS));
  }

  private static LocalDate date(Option option, String text) {
    try {
      return LocalDate.parse(text.replaceFirst("^(\\d{4})(\\d\\d)(\\d\\d)$", "$1-$2-$3"));
    } catch (DateTimeParseException e) {
      throw wrong(option, text, "a date such as 2026-03-14");
    }
  }

  private static Instant instant(Option option, String text, ZoneId zone) {
    TemporalAccessor time;
    try {
      time =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              text.replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
    } catch (DateTimeParseException e) {
      throw wrong(option, text, "a time such as 2026-03-14T09:30 or 2026-03-14T09:30:00+01:00");
    }
    if (time instanceof OffsetDateTime exact) {
      return exact.toInstant();
    }
    LocalDateTime local = LocalDateTime.from(time);
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw wrong(
          option, text, "given with an offset, since the clocks of " + zone + " change then");
    }
    return local.toInstant(offsets.get(0));
  }

  static InvalidJobException wrong(Option option, String text, String expected) {
    return new InvalidJobException(
        "%s is \"%s\", but must be %s.".formatted(option, text, expected));
  }
}
