package dev.varve.job;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a job's {@code layout}. */
final class LayoutSettings {

  static final List<String> LAYOUT =
      List.of(
          "surrogate_key",
          "valid_from",
          "valid_to",
          "current_flag",
          "version",
          "operation",
          "loaded_at",
          "previous",
          "current",
          "time",
          "end",
          "open_end",
          "first_start");
  static final List<String> FLAG = List.of("name", "values");

  private LayoutSettings() {}

  static Layout read(Setting layout) {
    layout.allowing(LAYOUT);
    Layout usual = Layout.DEFAULT;
    return new Layout(
        required(layout.get("surrogate_key"), usual.surrogateKey()),
        required(layout.get("valid_from"), usual.validFrom()),
        required(layout.get("valid_to"), usual.validTo()),
        flag(layout.get("current_flag")),
        layout.get("version").optional(LayoutSettings::column).orElse(null),
        layout.get("operation").optional(LayoutSettings::column).orElse(null),
        layout.get("loaded_at").optional(LayoutSettings::column).orElse(null),
        layout.get("previous").optional(LayoutSettings::pattern).orElse(usual.previous()),
        layout.get("current").optional(LayoutSettings::pattern).orElse(usual.current()),
        layout.get("time").choiceOr(usual.time()),
        layout.get("end").choiceOr(usual.end()),
        layout.get("open_end").optional(LayoutSettings::time).orElse(null),
        layout.get("first_start").optional(LayoutSettings::time).orElse(null));
  }

  private static String required(Setting setting, String usual) {
    if (setting.isWritten() && !setting.hasValue()) {
      throw setting.problem("needs a name, since every dimension has this column.");
    }
    return setting.hasValue() ? column(setting) : usual;
  }

  private static String column(Setting setting) {
    String name = setting.text();
    if (!setting.isQuoted() && name.matches("(?i)true|false|yes|no|on|off|none")) {
      throw setting.problem("takes the name of a column, or null for none.");
    }
    return name;
  }

  private static Layout.@Nullable Flag flag(Setting flag) {
    if (!flag.isWritten()) {
      return Layout.DEFAULT.currentFlag();
    }
    if (!flag.isSection()) {
      return flag.optional(it -> new Layout.Flag(column(it), List.of())).orElse(null);
    }
    return new Layout.Flag(
        flag.allowing(FLAG).get("name").optional(LayoutSettings::column).orElse("is_current"),
        flag.get("values").optional(LayoutSettings::flagValues).orElse(List.of()));
  }

  private static List<Object> flagValues(Setting values) {
    List<String> texts = values.texts();
    if (texts.size() != 2 || texts.get(0).equals(texts.get(1))) {
      throw values.problem("takes two different values, that for current first, such as [Y, N].");
    }
    boolean bare = values.items().stream().noneMatch(Setting::isQuoted);
    if (bare && String.join(" ", texts).equalsIgnoreCase("true false")) {
      return List.of();
    }
    boolean numbers = bare && texts.stream().allMatch(it -> it.matches("0|-?[1-9]\\d{0,8}"));
    return texts.stream().<Object>map(it -> numbers ? Integer.valueOf(it) : it).toList();
  }

  private static String pattern(Setting setting) {
    if (!setting.text().contains("{column}")) {
      throw setting.problem("needs {column} in it, as in old_{column}.");
    }
    return setting.text();
  }

  private static LocalDateTime time(Setting setting) {
    String text = setting.text();
    try {
      LocalDateTime time =
          text.length() <= 10
              ? LocalDate.parse(text).atStartOfDay()
              : LocalDateTime.parse(text.replace(' ', 'T'));
      if (time.getYear() < 1
          || time.getYear() > 9999
          || !time.truncatedTo(ChronoUnit.MICROS).equals(time)) {
        throw setting.problem("must lie in the years 1 to 9999, in whole microseconds.");
      }
      return time;
    } catch (DateTimeParseException e) {
      throw setting.problem(
          "is \"%s\", but must look like 9999-12-31 or 9999-12-31 23:59:59.".formatted(text));
    }
  }
}
