package dev.varve.job;

import dev.varve.internal.text.DatePattern;
import dev.varve.job.Guards.Limit;
import dev.varve.model.InvalidJobException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the top level of a job file. */
final class JobSettings {

  static final List<String> JOB =
      List.of(
          "key",
          "target",
          "snapshots",
          "changes",
          "timelines",
          "joined",
          "depends_on",
          "type",
          "columns",
          "types",
          "layout",
          "timezone",
          "deletes",
          "new_columns",
          "bad_rows",
          "allow_null_keys",
          "unknown_member",
          "revisions",
          "guards");
  static final List<String> TARGET = List.of("path", "table", "properties");
  static final List<String> GUARDS =
      List.of("max_closed", "max_changed", "max_rejected", "max_days_ahead", "max_age");

  private JobSettings() {}

  static Job read(Setting file) {
    file.allowing(JOB);
    List<String> key = key(file.get("key"));
    Target target = target(file.get("target"));
    Source snapshots = file.get("snapshots").optional(SourceSettings::snapshots).orElse(null);
    Source changes = file.get("changes").optional(SourceSettings::changes).orElse(null);
    Source timelines = file.get("timelines").optional(SourceSettings::timelines).orElse(null);
    Join joined = file.get("joined").optional(JoinSettings::read).orElse(null);
    List<String> dependsOn = dependsOn(file.get("depends_on"));
    DimensionType type =
        file.get("type")
            .optional(it -> it.choice(DimensionType.values(), DimensionType::label))
            .orElse(DimensionType.TYPE_2);
    Map<String, ColumnRule> columns = file.get("columns").entries(ColumnSettings::rule);
    if (joined != null) { // Its inputs have seen to the roles that the folder shares.
      columns.values().removeIf(it -> it.shared() && it.role().remembers());
    }
    Map<String, ColumnType> types = file.get("types").entries(ColumnSettings::type);
    Layout layout = LayoutSettings.read(file.get("layout"));
    ZoneId zone = file.get("timezone").optional(JobSettings::zone).orElse(ZoneId.of("UTC"));
    Job.Deletes deletes = file.get("deletes").choiceOr(Job.Deletes.CLOSE);
    boolean ranges = timelines != null || joined != null;
    if (ranges && deletes == Job.Deletes.IGNORE && file.get("deletes").shared()) {
      deletes = Job.Deletes.CLOSE;
    }
    Job.NewColumns newColumns = file.get("new_columns").choiceOr(Job.NewColumns.ADD);
    Job.BadRows badRows = file.get("bad_rows").choiceOr(Job.BadRows.REFUSE);
    boolean allowNullKeys = file.get("allow_null_keys").isTrue();
    UnknownMember unknown = UnknownMember.of(file.get("unknown_member"));
    Job.Revisions revisions = file.get("revisions").choiceOr(Job.Revisions.DISCARD);
    Guards guards = guards(file.get("guards").allowing(GUARDS));
    try {
      return new Job(
          file.home().job(),
          key,
          target,
          snapshots,
          changes,
          timelines,
          joined,
          dependsOn,
          type,
          columns,
          types,
          layout,
          zone,
          deletes,
          newColumns,
          badRows,
          allowNullKeys,
          unknown,
          revisions,
          guards);
    } catch (InvalidJobException e) {
      throw new InvalidJobException(file.place().file() + ": " + e.getMessage());
    }
  }

  /** The jobs that a folder's defaults put first do not wait for themselves, nor for each other. */
  private static List<String> dependsOn(Setting jobs) {
    List<String> files = jobs.items().stream().map(JoinSettings::jobFile).toList();
    return jobs.shared() && files.stream().anyMatch(jobs.home()::isOwnFile) ? List.of() : files;
  }

  private static List<String> key(Setting key) {
    if (key.texts().isEmpty()) {
      throw key.problem("is missing. Name the columns that identify a member, as in key: [id].");
    }
    return key.texts();
  }

  private static Target target(Setting target) {
    Setting path = target.allowing(TARGET).get("path");
    Setting table = target.get("table");
    if (path.hasValue() == table.hasValue()) {
      throw target.problem("needs either a path or a table, as in target: {path: warehouse/dim}.");
    }
    Map<String, String> properties = target.get("properties").options();
    if (table.hasValue()) {
      return new Target(Target.Kind.TABLE, table.filled(), properties);
    }
    if (DatePattern.isIn(path.text())) {
      throw path.problem("cannot hold {date}: one table keeps the history of all dates.");
    }
    return new Target(Target.Kind.PATH, path.path(), properties);
  }

  private static ZoneId zone(Setting setting) {
    String name = setting.text();
    Stream<String> known = ZoneId.getAvailableZoneIds().stream();
    try {
      return ZoneId.of(known.filter(name::equalsIgnoreCase).findAny().orElse(name));
    } catch (DateTimeException e) {
      throw setting.problem(
          "is \"%s\", which is not a time zone such as UTC or Europe/Berlin.".formatted(name));
    }
  }

  private static Guards guards(Setting guards) {
    Guards usual = Guards.DEFAULT;
    Function<Setting, Limit> share = it -> Limit.of(number(it, true));
    return new Guards(
        limit(guards.get("max_closed"), usual.maxClosed(), share),
        limit(guards.get("max_changed"), usual.maxChanged(), share),
        limit(guards.get("max_rejected"), usual.maxRejected(), share),
        limit(guards.get("max_days_ahead"), usual.maxDaysAhead(), it -> number(it, false)),
        limit(guards.get("max_age"), usual.maxAge(), JobSettings::age));
  }

  private static Duration age(Setting guard) {
    return guard
        .duration()
        .orElseThrow(
            () ->
                guard.problem(
                    "is \"%s\", but must be whole seconds, minutes, hours or days, such as 2 days, or null for no limit."
                        .formatted(guard.text())));
  }

  private static <T> @Nullable T limit(
      Setting guard, @Nullable T usual, Function<Setting, T> reader) {
    return guard.isWritten() ? guard.optional(reader).orElse(null) : usual;
  }

  private static double number(Setting guard, boolean share) {
    String text = guard.text();
    if (text.matches("(\\d{1,9}(\\.\\d*)?|\\.\\d+)" + (share ? " ?%?" : ""))) {
      BigDecimal number = new BigDecimal(text.replace("%", "").strip());
      double limit = (text.endsWith("%") ? number.movePointLeft(2) : number).doubleValue();
      if (!share || limit <= 1) {
        return limit;
      }
    }
    throw guard.problem(
        "is \"%s\", but must be %s, or null for no limit."
            .formatted(text, share ? "a share from 0 to 1, such as 0.1" : "a number of days"));
  }
}
