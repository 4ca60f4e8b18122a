package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Role;
import dev.varve.job.Source;
import dev.varve.model.RefusedException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;

/**
 * What a source's settings do to its rows: {@code rename}, {@code where}, {@code previous_key},
 * {@code select}, then {@code delete_when} and {@code truncate_when}.
 */
public final class SourceTransforms {

  private final Job job;
  private final String setting;
  private final Source source;
  private final Map<String, String> rename = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final SourceSql sql;

  public SourceTransforms(SparkSession spark, Job job, String setting, Source source) {
    this.job = job;
    this.setting = setting;
    this.source = source;
    rename.putAll(source.rename());
    sql = new SourceSql(spark, setting, source, this::renamed);
    KeyChanges.requireKeyColumns(job, sql.previousKey().keySet());
  }

  /**
   * Takes a scan through all the steps.
   *
   * @param optional the columns that are null if the source does not give them
   */
  Scan apply(Scan read, Collection<String> optional) {
    RowConditions conditions = new RowConditions(job, this);
    Map<String, JobSql> select = sql.select();
    String marker = source.partial().marker();
    Scan scan = withDeclaredTypes(Markers.noted(renamed(withoutFalseNotes(read)), marker));
    scan = conditions.filtered(scan);
    scan = KeyChanges.noted(scan, sql.previousKey());
    if (!select.isEmpty()) {
      // SQL may dig a marker out of a text or an array.
      scan = Markers.noted(new Selection(this, scan, job.key()).apply(select), marker);
    }
    scan = sql.takesMany() ? scan.withNulls(optional) : scan;
    scan = withKey(conditions.withTruncates(scan));
    require(scan, source.orderBy(), setting + "." + source.orderSetting());
    require(scan, Stream.ofNullable(source.effectiveAt()).toList(), setting + ".effective_at");
    if (source.ranges() != null) {
      require(scan, source.ranges().columns(), setting);
    }
    return conditions.decided(conditions.withDeletes(scan));
  }

  public Source source() {
    return source;
  }

  public SourceSql sql() {
    return sql;
  }

  /** The section of the job file, such as "snapshots". */
  public String setting() {
    return setting;
  }

  public String renamed(String column) {
    return rename.getOrDefault(column, column);
  }

  /** The reverse of {@link #renamed}. */
  public String inSource(String column) {
    return rename.keySet().stream()
        .filter(it -> renamed(it).equalsIgnoreCase(column))
        .findFirst()
        .orElse(column);
  }

  /** The columns that the key is made from, after {@code rename}. */
  public Set<String> keySources() {
    Set<String> sources = ColumnNames.setOf(List.of());
    for (String column : job.key()) {
      JobSql entry = sql.select().getOrDefault(column, sql.select().get(Selection.STAR));
      Set<String> read = entry == null ? Set.of() : entry.names();
      sources.addAll(read.isEmpty() && !sql.select().containsKey(column) ? Set.of(column) : read);
    }
    return sources;
  }

  /** A source's column that is named like a note is renamed, left out as asked, or refused. */
  private Scan withoutFalseNotes(Scan scan) {
    String[] names = scan.rows().columns();
    // A source's columns come first, and only a change feed puts notes of its own among them.
    int notes = List.of(names).lastIndexOf(Scan.EXTRACT);
    for (int i = 0; i < notes; i++) {
      if (Scan.isLikeNote(names[i]) && !isNoteOfFeed(scan, names[i])) {
        if (rename.containsKey(names[i])) {
          names[i] = renamed(names[i]);
        } else if (isLeftOut(names[i])) {
          names[i] = Scan.NOTE + "unused" + i;
        } else {
          Scan.requireFree(names[i], scan.name());
        }
      }
    }
    return Arrays.equals(names, scan.rows().columns()) ? scan : scan.with(scan.rows().toDF(names));
  }

  private static boolean isNoteOfFeed(Scan scan, String column) {
    return scan.origin() == Scan.Origin.FEED
        && List.of(Scan.GONE, Scan.VERSION, Scan.COMMITTED).contains(column);
  }

  private Scan renamed(Scan scan) {
    List<String> own = List.of(scan.columns().fieldNames());
    ColumnNames.requireDistinct(own.stream().map(this::renamed).toList(), scan.name());
    rename.values().forEach(name -> Scan.requireFree(name, setting + ".rename"));
    return rename.isEmpty()
        ? scan
        : Gaps.renamed(scan, rename)
            .select(own.stream().map(it -> ColumnNames.column(it).as(renamed(it))).toList());
  }

  /** SQL sees a column with its {@code types} entry, or it would compare dates as text. */
  private Scan withDeclaredTypes(Scan scan) {
    Stream<String> read = sql.onSourceRows().flatMap(it -> it.reads(scan).stream());
    return CheckedCasts.withDeclaredTypes(job, scan, read.filter(it -> !sql.computes(it)));
  }

  /** Truncates need no key, so rows that are nothing else need no column for it. */
  private Scan withKey(Scan scan) {
    Column needsNone = scan.truncates().or(RowConditions.isUndecided(scan));
    if (source.truncateWhen() != null
        && !ColumnNames.setOf(scan.columns()).containsAll(job.key())
        && scan.rows().where(col(Scan.FAULT).isNull().and(not(needsNone))).isEmpty()) {
      return scan.withNulls(job.key()).withNotes(Map.of(Scan.KEY_LOST, lit(true)));
    }
    require(scan, job.key(), "key");
    return scan;
  }

  void require(Scan scan, List<String> columns, String by) {
    Set<String> present = ColumnNames.setOf(scan.columns());
    boolean wrapped =
        source.envelope() == null
            && (present.containsAll(List.of("op", "after", "source"))
                || present.containsAll(List.of("schema", "payload")));
    for (String column : columns) {
      if (!present.contains(column)) {
        throw new RefusedException(
            "%s has no column %s, which %s names.%s %s"
                .formatted(
                    scan.name(),
                    column,
                    by,
                    wrapped
                        ? " If these are Debezium's events, set envelope: debezium in changes."
                        : ColumnNames.nearest(column, present),
                    sql.select().isEmpty()
                        ? "If the source calls it something else, add it to rename."
                            + (scan.origin() == Scan.Origin.JSON && by.equals("timelines")
                                ? " If no record has an end yet, give it a type in types."
                                : "")
                        : "select keeps only what it lists; the entry \"*\": \"*\" keeps the rest."));
      }
    }
  }

  /** Whether a source's column, after {@code rename}, can end up in a table of this shape. */
  public boolean mayStore(String column, Shape stored) {
    boolean admitted =
        stored.provisional()
            || stored.has(FieldPath.of(column))
            || job.newColumns() != Job.NewColumns.IGNORE;
    return ColumnNames.setOf(job.key()).contains(column) || (admitted && !isLeftOut(column));
  }

  private boolean isLeftOut(String column) {
    return job.role(column) == Role.IGNORE
        || !(sql.takesMany() || sql.select().containsKey(column));
  }
}
