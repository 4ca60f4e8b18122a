package dev.varve.job;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a job's {@code snapshots} and {@code changes}. */
final class SourceSettings {

  static final List<String> LOCATIONS = List.of("path", "table", "query", "jdbc");
  static final List<String> SNAPSHOTS =
      List.of("path", "table", "query", "jdbc", "format", "options", "rename", "where", "select");
  private static final List<String> CHANGES_ONLY =
      List.of("effective_at", "order_by", "delete_when", "change_feed");
  static final List<String> CHANGES =
      Stream.concat(SNAPSHOTS.stream(), CHANGES_ONLY.stream()).toList();

  private SourceSettings() {}

  static Source snapshots(Setting source, Origin origin) {
    forbid(
        source,
        CHANGES_ONLY,
        "is for changes only. A snapshot lists every member at one time, which {date} in its path"
            + " or --as-of gives.");
    return read(source.allowing(SNAPSHOTS), origin);
  }

  static Source changes(Setting source, Origin origin) {
    Source changes = read(source.allowing(CHANGES), origin);
    if (changes.changeFeed() && !mayBeDelta(changes.location())) {
      throw source.get("change_feed").problem("needs the path or the name of one Delta table.");
    }
    return changes;
  }

  private static Source read(Setting source, Origin origin) {
    return new Source(
        location(source, origin),
        source.get("rename").entries(Setting::text),
        source.get("where").optional(Setting::text).orElse(null),
        source.get("select").entries(Setting::text),
        source.get("effective_at").optional(Setting::text).orElse(null),
        source.get("order_by").texts(),
        source.get("delete_when").optional(Setting::text).orElse(null),
        source.get("change_feed").isTrue());
  }

  private static @Nullable Location location(Setting source, Origin origin) {
    List<String> given = LOCATIONS.stream().filter(it -> source.get(it).hasValue()).toList();
    if (given.size() > 1) {
      throw source.problem("has %s. Keep one.".formatted(String.join(" and ", given)));
    }
    if (!given.contains("path")) {
      forbid(source, List.of("format", "options"), "goes with a path, and this source has none.");
    }
    if (given.isEmpty()) {
      return null;
    }
    Setting location = source.get(given.get(0));
    return switch (given.get(0)) {
      case "path" ->
          new Location.Path(
              origin.path(location),
              source.get("format").optional(it -> it.text().toLowerCase(Locale.ROOT)).orElse(null),
              source.get("options").options());
      case "table" -> new Location.Table(origin.name(location));
      case "query" -> new Location.Query(location.text());
      default -> jdbc(location, origin);
    };
  }

  private static Location jdbc(Setting jdbc, Origin origin) {
    if (!jdbc.get("url").hasValue()) {
      throw jdbc.problem("needs a url, such as jdbc:postgresql://host/database.");
    }
    if (jdbc.get("dbtable").hasValue() == jdbc.get("query").hasValue()) {
      throw jdbc.problem("needs either dbtable or query.");
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(jdbc.options());
    options.computeIfPresent("dbtable", (option, table) -> origin.fill(table));
    return new Location.Jdbc(options);
  }

  private static boolean mayBeDelta(@Nullable Location location) {
    if (location instanceof Location.Path path) {
      return !path.path().contains("{date}")
          && (path.format() == null || path.format().equals("delta"));
    }
    return location == null || location instanceof Location.Table;
  }

  private static void forbid(Setting source, List<String> names, String why) {
    for (String name : names) {
      if (source.get(name).hasValue()) {
        throw source.get(name).problem(why);
      }
    }
  }
}
