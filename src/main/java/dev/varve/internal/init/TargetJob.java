package dev.varve.internal.init;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.types.DataTypes.BooleanType;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.UsualName;
import dev.varve.job.JobFile;
import dev.varve.job.Layout;
import dev.varve.model.InitOptions;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** The job for a dimension that another tool keeps. It lacks only a source. */
final class TargetJob {

  static final String DBT_DELETED = "dbt_is_deleted";

  private final String table;
  private final Dataset<Row> stored;
  private final @Nullable RangeColumns range;
  private final MemberKey key;
  private final MemberHistories members;
  private final LoaderColumns loader;

  private TargetJob(
      String table,
      Dataset<Row> stored,
      @Nullable RangeColumns range,
      MemberKey key,
      List<StructField> otherColumns) {
    this.table = table;
    this.stored = stored;
    this.range = range;
    this.key = key;
    Dataset<Row> rows = asBatch(stored);
    this.members =
        new MemberHistories(
            range == null ? RangeColumns.always(rows) : range.addTo(rows), key.fit().columns());
    this.loader = new LoaderColumns(members, otherColumns, range);
  }

  /**
   * Empty if the table does not look like a dimension, and the options do not say that it is one.
   */
  static Optional<TargetJob> of(String table, Dataset<Row> stored, InitOptions options) {
    Set<String> varves =
        ColumnNames.setOf(List.of(Layout.HASH, Layout.LOAD_ID, Layout.TRUE_START, Layout.INFERRED));
    List<StructField> columns =
        Stream.of(stored.schema().fields()).filter(it -> !varves.contains(it.name())).toList();
    boolean told = options.as() != null;
    List<RangeColumns> named = RangeColumns.byName(columns);
    boolean expected = !named.isEmpty() && (told || named.get(0).isTools());
    Optional<RangedRows> ranged = RangedRows.find(asBatch(stored), columns, Map.of(), options);
    if (ranged.isPresent()) {
      RangedRows found = ranged.get();
      return Optional.of(
              new TargetJob(table, stored, found.range(), found.key(), found.otherColumns()))
          .filter(it -> told || expected || found.areHistories() || it.saysWhatIsCurrent());
    }
    if (expected) {
      throw unreadable(table, named.get(0));
    }
    if (!told) {
      return Optional.empty();
    }
    MemberKey key =
        MemberKey.find(RangeColumns.always(asBatch(stored)), columns, Map.of(), options.key())
            .orElseThrow(() -> noKey(table));
    for (RangeColumns days : RangeColumns.ofDateKeys(columns)) {
      boolean ofVersions =
          days.speaksOfVersions()
              || key.fit().conflicts() > 0
              || key.fit().columns().stream().anyMatch(days::has);
      if (ofVersions
          && !stored
              .where(ColumnNames.column(days.from().name()).between(1900_01_01, 9999_12_31))
              .isEmpty()) {
        throw unreadable(table, days);
      }
    }
    List<StructField> others =
        columns.stream().filter(it -> !key.fit().columns().contains(it)).toList();
    return Optional.of(new TargetJob(table, stored, null, key, others));
  }

  /** So does a dimension that has seen no change yet. */
  private boolean saysWhatIsCurrent() {
    StructField flag = loader.layout().get("current_flag");
    return flag != null && UsualName.CURRENT.fits(flag);
  }

  private static Dataset<Row> asBatch(Dataset<Row> stored) {
    return stored.select(struct(col("*")).as(SourceBatch.VALUES), lit(0).as(SourceBatch.EXTRACT));
  }

  /** The file's text, in which {@code target} is the setting that names the table. */
  String text(String target) {
    key.requireClear(table);
    Advice deletes = deletes();
    List<Advice> layout = new ArrayList<>(layoutColumns());
    List<Advice> settings = new ArrayList<>();
    if (range != null) {
      TimeLayout times = TimeLayout.of(draft(layout), range, loader.areDbts());
      layout.addAll(times.layout());
      if (times.zone() != null) {
        settings.add(
            Advice.set(
                "timezone",
                times.zone().getId(),
                "a guess: one of the zones in which its times are midnights"));
      }
    }
    settings.add(deletes);
    KeylessRows keyless = new KeylessRows(stored, key, loader);
    keyless.unknownMember().ifPresent(settings::add);
    keyless.nullKeys().ifPresent(settings::add);
    List<Advice> columns = columns(deletes);
    return String.join(
        "\n",
        YamlText.comment(
                key.evidence()
                    + " Check it: under a wrong key, adopt --repair withdraws sound rows. For another, run init with --key.")
            + "key: %s\n".formatted(YamlText.list(key.fit().names())),
        YamlText.comment(
                "The table to adopt. To read it as a source instead, run init with --as snapshots or --as timelines.")
            + "target:\n  %s\n".formatted(target),
        source(),
        "layout:\n" + Advice.lines("  ", layout),
        Advice.lines("", List.of(type()))
            + (columns.isEmpty() ? "" : "columns:\n" + Advice.lines("  ", columns)),
        Advice.lines("", settings));
  }

  private String source() {
    return """
        # Name the source, with the table's columns. A snapshot lists every member; else use changes.
        # snapshots:
        #   path: exports/{date}.csv
        """
        + ownTime()
            .map(
                it ->
                    "#   effective_at: %s    # dbt's versions start at it\n"
                        .formatted(YamlText.value(it.name())))
            .orElse("");
  }

  /** The column that dbt's timestamp strategy goes by. */
  private Optional<StructField> ownTime() {
    return loader.attributes().stream()
        .filter(it -> loader.areDbts() && LayoutCodec.TIMES.contains(it.dataType()))
        .filter(
            it ->
                members.evidently(
                    RangeColumns.micros(it).equalTo(col(RangeColumns.START)), lit(true)))
        .max(Comparator.comparing(UsualName.UPDATED::fits));
  }

  private Advice type() {
    if (range == null) {
      return Advice.set("type", "1", "no two columns read as a range, so a change overwrites");
    }
    return Advice.set(
        "type",
        "2",
        loader.areDbts()
            ? "give the role untracked to columns that dbt's check_cols leaves out"
            : "");
  }

  private List<Advice> layoutColumns() {
    Map<String, Advice> lines = new LinkedHashMap<>();
    String added = has(Layout.DEFAULT.surrogateKey()) ? "varve_key" : Layout.DEFAULT.surrogateKey();
    lines.put(
        "surrogate_key",
        Advice.set("surrogate_key", added, "none was found, so adopt adds this column"));
    if (range != null) {
      boolean clear = range.speaksOfVersions() || key.fit().showsHistory();
      String why = clear ? "" : "a guess: these two may be attributes of a table without versions";
      lines.put("valid_from", Advice.set("valid_from", YamlText.value(range.from().name()), why));
      lines.put("valid_to", Advice.set("valid_to", YamlText.value(range.to().name()), ""));
    }
    if (range != null || has("is_current")) { // Else adopt adds the flag, with the dates.
      lines.put("current_flag", Advice.set("current_flag", "null", ""));
    }
    loader
        .layout()
        .forEach(
            (setting, column) -> {
              String value = YamlText.value(column.name());
              if (setting.equals("current_flag") && !loader.flagValues().isEmpty()) {
                value =
                    "{name: %s, values: [%s]}"
                        .formatted(value, String.join(", ", loader.flagValues()));
              }
              boolean guess =
                  setting.equals("loaded_at")
                      || (setting.equals("version") && key.fit().later() == 0);
              lines.put(
                  setting,
                  Advice.set(
                      setting,
                      value,
                      guess ? "a guess: remove it if the source has this column" : ""));
            });
    return List.copyOf(lines.values());
  }

  /** The table as far as it is understood by now. */
  private Dimension draft(List<Advice> layout) {
    String yaml =
        "key: %s\ntarget: {path: draft}\nlayout:\n%s"
            .formatted(YamlText.list(key.fit().names()), Advice.lines("  ", layout));
    return new Dimension(JobFile.parse(table, yaml, "/"), CommitLog.NONE, stored);
  }

  private List<Advice> columns(Advice deletes) {
    List<Advice> lines = new ArrayList<>();
    loader.ignored().forEach((column, why) -> lines.add(Advice.set(column.name(), "ignore", why)));
    List<StructField> attributes = new ArrayList<>(loader.attributes());
    if (deletes.value().equals("mark")) {
      attributes.removeIf(it -> it.name().equalsIgnoreCase(Layout.DELETED));
    }
    ownTime()
        .filter(attributes::remove)
        .ifPresent(
            it -> lines.add(Advice.set(it.name(), "2", "stored, though it is effective_at")));
    // adopt asks about such a column unless it has a role.
    if (!loader.layout().containsKey("surrogate_key")) {
      for (StructField column : List.copyOf(attributes)) {
        if (LoaderColumns.isWhole(column)
            && column.name().matches("(?i).*(key|sk|id)")
            && members.isDistinct(column)) {
          attributes.remove(column);
          lines.add(
              new Advice(
                  column.name(),
                  type().value(),
                  "if the source has it; else it is the surrogate_key",
                  isCopiedByDbt(column)));
        }
      }
    }
    lines.addAll(AttributeRoles.of(members, attributes, loader.areDbts()));
    return lines;
  }

  /** A model that is built on a snapshot may keep dbt's range, and add a key of its own. */
  private boolean isCopiedByDbt(StructField column) {
    return loader.areDbts()
        && !UsualName.SURROGATE.fits(column)
        && !(UsualName.MAYBE_SURROGATE.fits(column)
            && members.evidently(members.changes(List.of(column)), members.isLater()));
  }

  private Advice deletes() {
    if (has(DBT_DELETED)) {
      return Advice.set(
          "deletes",
          "mark",
          "first add a BOOLEAN column %s that is true where %s is"
              .formatted(Layout.DELETED, DBT_DELETED));
    }
    if (!loader.areDbts() && marksDeletes()) {
      return Advice.set(
          "deletes", "mark", "a guess: remove it if the source has " + Layout.DELETED);
    }
    if (members.any(members.isGone())) {
      return Advice.set(
          "deletes",
          "close",
          loader.areDbts()
              ? "a guess that cannot change after adopt: some members have no open version. If that is damage, and dbt ignores hard deletes, say ignore"
              : "some members have no open version");
    }
    return loader.areDbts()
        ? Advice.set(
            "deletes",
            "ignore",
            "a guess that cannot change after adopt: no member is closed, as by dbt's default. For hard_deletes: invalidate, or timelines, say close")
        : Advice.set(
            "deletes",
            "close",
            "no member is closed yet. If absent ones are to stay current, say ignore");
  }

  /** Whether a delete opens a version, rather than setting a flag in the one that it closes. */
  private boolean marksDeletes() {
    return loader.attributes().stream()
        .filter(
            it -> it.name().equalsIgnoreCase(Layout.DELETED) && it.dataType().equals(BooleanType))
        .anyMatch(
            it ->
                range == null
                    || members.mostly(
                        members.isLater().and(not(members.isGone())), Proposal.value(it)));
  }

  private boolean has(String column) {
    return ColumnNames.find(stored.schema(), column).isPresent();
  }

  private static RefusedException unreadable(String table, RangeColumns range) {
    return Stream.of(range.from(), range.to())
            .allMatch(it -> LayoutCodec.TIMES.contains(it.dataType()))
        ? noKey(table)
        : new RefusedException(
            "%s and %s look like the range of %s, but are not both dates or timestamps. Convert them to adopt the table: a number such as 20240131 with to_date(string(%1$s), 'yyyyMMdd'). Or read it with --as snapshots."
                .formatted(range.from().name(), range.to().name(), table));
  }

  private static RefusedException noKey(String table) {
    return new RefusedException(
        "No column of %s, alone or with up to three others, tells its members apart: it is empty, or too many rows overlap. Name the key with --key."
            .formatted(table));
  }
}
