package dev.varve.job;

import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.DatePattern;
import dev.varve.model.InvalidJobException;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a job's {@code snapshots}, {@code changes} and {@code timelines}. */
final class SourceSettings {

  static final List<String> LOCATIONS = List.of("path", "table", "query", "jdbc");
  private static final List<String> SHARED =
      List.of("path", "table", "query", "jdbc", "format", "options", "rename", "where", "select");
  static final List<String> SNAPSHOTS =
      Stream.concat(SHARED.stream(), Stream.of("effective_at", "taken_at", "scope")).toList();

  static final List<String> TIMELINES =
      Stream.concat(SHARED.stream(), Stream.of("from", "to", "end")).toList();
  private static final List<String> CHANGES_ONLY =
      List.of(
          "order_by",
          "order_restarts",
          "sequence",
          "same_time",
          "delete_when",
          "change_feed",
          "partial",
          "truncate_when",
          "previous_key",
          "incremental",
          "envelope",
          "source_tables");
  static final List<String> CHANGES =
      Stream.of(SHARED, List.of("effective_at"), CHANGES_ONLY).flatMap(List::stream).toList();

  static final List<String> PARTIAL = List.of("absent", "nulls", "marker");
  static final List<String> INCREMENTAL = List.of("column", "lookback");

  private SourceSettings() {}

  static Source snapshots(Setting source) {
    source.forbid(
        CHANGES_ONLY,
        "is for changes only. A snapshot lists every member at one time, which {date} in its path"
            + " or LoadOptions.asOf gives.");
    return read(source.allowing(SNAPSHOTS));
  }

  static Source changes(Setting source) {
    Source changes = read(source.allowing(CHANGES));
    if (changes.changeFeed() && !mayBeDelta(changes.location())) {
      throw source.get("change_feed").problem("needs the path or the name of one Delta table.");
    }
    if (changes.changeFeed()
        || (changes.location() instanceof Location.Path && !mayBeDelta(changes.location()))) {
      source.forbid(
          List.of("incremental"),
          "is for a table, a query or a database. Remove it: of files and of a change_feed, only what is new is read in any case.");
    }
    requireToSuitEnvelope(source, changes);
    return changes;
  }

  static Source timelines(Setting source) {
    if (!source.allowing(TIMELINES).get("from").hasValue()) {
      throw source.problem("needs from, the column in which a range starts.");
    }
    return read(source);
  }

  private static Source.Ranges ranges(Setting source) {
    String from = source.get("from").text();
    String to = source.get("to").optional(Setting::text).orElse(null);
    if (from.equalsIgnoreCase(to)) {
      throw source.get("to").problem("is the same column as from, so no range would last.");
    }
    if (to == null) {
      source.forbid(
          List.of("end"),
          "says whether to is inclusive or exclusive. Name the column of the ends with to.");
    }
    return new Source.Ranges(
        from, to, source.get("end").optional(it -> it.choiceOr(Layout.End.EXCLUSIVE)).orElse(null));
  }

  private static void requireToSuitEnvelope(Setting source, Source changes) {
    Envelope envelope = changes.envelope();
    if (envelope != Envelope.DEBEZIUM) {
      source.forbid(List.of("source_tables"), "goes with envelope: debezium.");
    }
    if (envelope == null) {
      return;
    }
    if (changes.changeFeed()) {
      throw source
          .get("change_feed")
          .problem("cannot go with envelope. To read only a table's new events, use incremental.");
    }
    if (source.get("order_restarts").isTrue() && !source.get("order_by").hasValue()) {
      throw source.get("order_restarts").problem("needs order_by, beside an envelope.");
    }
    if (changes.effectiveAt() == null) {
      throw source
          .get("envelope")
          .problem("needs effective_at, the column that DMS adds for its TimestampColumnName.");
    }
    if (!ColumnNames.fold(String.valueOf(changes.deleteWhen())).contains(Envelope.OP)) {
      throw source
          .get("delete_when")
          .problem(
              "replaces the envelope's own, whose deletes would be lost. Start it with \"%s OR\"."
                  .formatted(envelope.deleteWhen()));
    }
  }

  private static Source read(Setting source) {
    return new Source(
        location(source),
        source.get("rename").entries(Setting::text),
        source.get("where").optional(Setting::text).orElse(null),
        source.get("select").entries(Setting::text),
        source.get("taken_at").optional(SourceSettings::timeOfDay).orElse(null),
        source.get("from").hasValue() ? ranges(source) : null,
        source.get("scope").texts(),
        source.get("effective_at").optional(Setting::text).orElse(null),
        order(source),
        lowerOrder(source),
        source
            .get("same_time")
            .choiceOr(
                source.get("incremental").hasValue()
                    ? Source.SameTime.NOW
                    : Source.SameTime.BAD_ROW),
        source.get("delete_when").optional(Setting::text).orElse(null),
        source.get("change_feed").isTrue(),
        source.get("partial").optional(SourceSettings::partial).orElse(Partial.NONE),
        source.get("truncate_when").optional(Setting::text).orElse(null),
        source.get("previous_key").entries(Setting::text),
        source.get("incremental").optional(SourceSettings::incremental).orElse(null),
        source.get("envelope").optional(it -> it.choiceOr(Envelope.DEBEZIUM)).orElse(null),
        source.get("source_tables").texts());
  }

  private static Partial partial(Setting partial) {
    partial.allowing(PARTIAL);
    return new Partial(
        partial.get("absent").optional(it -> it.choiceOr(Partial.Absent.KEEP)).orElse(null),
        partial.get("nulls").texts().stream()
            .map(it -> it.equalsIgnoreCase(Partial.ALL) ? Partial.ALL : it)
            .toList(),
        partial.get("marker").optional(Setting::text).orElse(null));
  }

  private static Source.Incremental incremental(Setting incremental) {
    if (!incremental.allowing(INCREMENTAL).get("column").hasValue()) {
      throw incremental.problem("needs a column, such as updated_at.");
    }
    return new Source.Incremental(
        incremental.get("column").text(),
        incremental.get("lookback").optional(Lookback::of).orElse(Lookback.NONE));
  }

  private static LocalTime timeOfDay(Setting setting) {
    try {
      return LocalTime.parse(
          setting.text(),
          DateTimeFormatter.ofPattern("H:mm[:ss]", Locale.ROOT)
              .withResolverStyle(ResolverStyle.STRICT));
    } catch (DateTimeParseException e) {
      throw setting.problem(
          "is \"%s\", but must be a time from 00:00 to 23:59:59.".formatted(setting.text()));
    }
  }

  private static List<String> order(Setting source) {
    if (!isOrderedByPosition(source)) {
      return source.get(source.get("sequence").hasValue() ? "sequence" : "order_by").texts();
    }
    String column = incremental(source.get("incremental")).column();
    Map<String, String> rename = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    rename.putAll(source.get("rename").entries(Setting::text));
    return List.of(rename.containsValue(column) ? column : rename.getOrDefault(column, column));
  }

  /** Whether only the incremental column can tell which of a member's rows is the newer. */
  private static boolean isOrderedByPosition(Setting source) {
    return source.get("incremental").hasValue()
        && Stream.of("effective_at", "order_by", "sequence", "envelope")
            .noneMatch(it -> source.get(it).hasValue());
  }

  private static Source.LowerOrder lowerOrder(Setting source) {
    Setting sequence = source.get("sequence");
    if (sequence.hasValue()) {
      source.forbid(
          List.of("order_by", "order_restarts"),
          "cannot go with sequence, which is the order itself.");
      if (source.get("change_feed").isTrue()) {
        throw sequence.problem("cannot go with change_feed, whose commits give the order.");
      }
      return Source.LowerOrder.STALE;
    }
    if (source.get("order_restarts").isTrue()) {
      return Source.LowerOrder.RESTARTED;
    }
    return isOrderedByPosition(source) ? Source.LowerOrder.PRESENT : Source.LowerOrder.UNKNOWN;
  }

  private static @Nullable Location location(Setting source) {
    List<String> given = LOCATIONS.stream().filter(it -> source.get(it).hasValue()).toList();
    if (given.size() > 1) {
      throw source.problem("has %s. Keep one.".formatted(String.join(" and ", given)));
    }
    if (!given.contains("path")) {
      source.forbid(List.of("format", "options"), "goes with a path, and this source has none.");
    }
    if (given.isEmpty()) {
      return null;
    }
    Setting location = source.get(given.get(0));
    return switch (given.get(0)) {
      case "path" ->
          new Location.Path(
              path(source),
              source.get("format").optional(it -> it.text().toLowerCase(Locale.ROOT)).orElse(null),
              source.get("options").options());
      case "table" -> new Location.Table(location.filled());
      case "query" -> new Location.Query(location.text());
      default -> jdbc(location);
    };
  }

  private static String path(Setting source) {
    String path = source.get("path").path();
    boolean timed;
    try {
      timed = DatePattern.isTimed(path);
    } catch (InvalidJobException e) {
      throw source.get("path").problem("is refused. " + e.getMessage());
    }
    if (timed) {
      source.forbid(List.of("taken_at"), "cannot go with a path that gives the time of day.");
    }
    return path;
  }

  private static Location jdbc(Setting jdbc) {
    if (!jdbc.get("url").hasValue()) {
      throw jdbc.problem("needs a url, such as jdbc:postgresql://host/database.");
    }
    if (jdbc.get("dbtable").hasValue() == jdbc.get("query").hasValue()) {
      throw jdbc.problem("needs either dbtable or query.");
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(jdbc.options());
    options.computeIfPresent("dbtable", (option, table) -> jdbc.home().fill(table));
    try {
      return new Location.Jdbc(options);
    } catch (InvalidJobException e) {
      throw jdbc.get("url").problem(String.valueOf(e.getMessage()).replace(JdbcUrl.SUBJECT, ""));
    }
  }

  private static boolean mayBeDelta(@Nullable Location location) {
    if (location instanceof Location.Path path) {
      return !DatePattern.isIn(path.path())
          && (path.format() == null || path.format().equals("delta"));
    }
    return location == null || location instanceof Location.Table;
  }
}
