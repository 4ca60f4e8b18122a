package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.source.csv.CsvRows;
import dev.varve.internal.source.delta.ChangeFeed;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Role;
import dev.varve.job.Source;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What a source's settings do to its rows: {@code rename}, {@code where}, {@code select}, then
 * {@code delete_when}.
 */
public final class SourceTransforms {

  private final SparkSession spark;
  private final Job job;
  private final String setting;
  private final Source source;
  private final Map<String, String> rename = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> select = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public SourceTransforms(SparkSession spark, Job job, String setting, Source source) {
    this.spark = spark;
    this.job = job;
    this.setting = setting;
    this.source = source;
    rename.putAll(source.rename());
    select.putAll(source.select());
  }

  public Source source() {
    return source;
  }

  /** Either "snapshots" or "changes". */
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
    Set<String> generating = read(Selection.STAR);
    Set<String> sources = ColumnNames.setOf(List.of());
    for (String column : job.key()) {
      sources.addAll(
          select.containsKey(column)
              ? read(column)
              : generating.isEmpty() ? Set.of(column) : generating);
    }
    return sources;
  }

  /** The columns named in {@code effective_at}, {@code order_by} and {@code delete_when}. */
  public Set<String> controls() {
    Set<String> names = deleteColumns();
    names.addAll(source.orderBy());
    if (source.effectiveAt() != null) {
      names.add(source.effectiveAt());
    }
    return names;
  }

  Set<String> deleteColumns() {
    return roots(references("delete_when", source.deleteWhen()));
  }

  /** Every column and nested field that the source's SQL reads. */
  public List<List<String>> references() {
    List<List<String>> all = new ArrayList<>(references("where", source.where()));
    select.forEach((name, sql) -> all.addAll(references("select." + name, sql)));
    all.addAll(references("delete_when", source.deleteWhen()));
    source.orderBy().forEach(it -> all.add(List.of(it)));
    return all;
  }

  Scan apply(Scan part) {
    Scan shaped = selected(filtered(typedForSql(renamed(withoutFalseNotes(part)))));
    require(shaped, job.key(), "key");
    require(shaped, source.orderBy(), setting + ".order_by");
    require(shaped, Stream.ofNullable(source.effectiveAt()).toList(), setting + ".effective_at");
    return withDeletes(shaped);
  }

  /** A source's column that is named like a note is renamed, left out as asked, or refused. */
  private Scan withoutFalseNotes(Scan part) {
    String[] names = part.rows().columns();
    // A source's columns come first, and only a change feed puts notes of its own among them.
    int notes = List.of(names).lastIndexOf(Scan.EXTRACT);
    for (int i = 0; i < notes; i++) {
      if (Scan.isLikeNote(names[i]) && !isNoteOfFeed(part, names[i])) {
        if (rename.containsKey(names[i])) {
          names[i] = renamed(names[i]);
        } else if (isLeftOut(names[i])) {
          names[i] = Scan.NOTE + "unused" + i;
        } else {
          Scan.requireFree(names[i], part.name());
        }
      }
    }
    return Arrays.equals(names, part.rows().columns()) ? part : part.with(part.rows().toDF(names));
  }

  private static boolean isNoteOfFeed(Scan part, String column) {
    return part.origin() == Scan.Origin.FEED
        && List.of(ChangeFeed.GONE, ChangeFeed.VERSION, ChangeFeed.COMMITTED).contains(column);
  }

  private Scan renamed(Scan part) {
    List<String> own = List.of(part.columns().fieldNames());
    ColumnNames.requireDistinct(own.stream().map(this::renamed).toList(), part.name());
    rename.values().forEach(name -> Scan.requireFree(name, setting + ".rename"));
    return rename.isEmpty()
        ? part
        : part.select(own.stream().map(it -> ColumnNames.column(it).as(renamed(it))).toList());
  }

  /** SQL sees a column with its {@code types} entry, or it would compare dates as text. */
  private Scan typedForSql(Scan part) {
    Set<String> used = readOf(part, "where", source.where());
    select.keySet().stream()
        .filter(this::computes)
        .forEach(it -> used.addAll(readOf(part, "select." + it, select.get(it))));
    used.removeIf(this::computes);
    return declared(part, used);
  }

  private Scan declared(Scan part, Set<String> columns) {
    Set<String> typed = ColumnNames.setOf(columns);
    typed.removeIf(it -> !job.types().containsKey(it));
    typed.forEach(it -> NestedFields.requireDeclared(job, part, it));
    return Casts.declared(job, part, typed);
  }

  private Scan filtered(Scan part) {
    String where = source.where();
    if (where == null) {
      return part;
    }
    VisibleColumns scope = new VisibleColumns(part);
    Column met = scope.condition(setting + ".where", where);
    // Totals aside, only the key of a bad row is trusted, so only a condition on the key may leave
    // it out.
    boolean onKey = keySources().containsAll(readOf(part, "where", where));
    Column keep =
        when(col(Scan.FAULT).isNull().or(col(Scan.FAULT).equalTo(CsvRows.TOTALS)), met)
            .otherwise(onKey ? coalesce(met, lit(true)) : lit(true));
    return Sql.analyse(scope.blamed(setting + ".where"), () -> part.with(scope.rows().where(keep)));
  }

  private Scan selected(Scan part) {
    if (select.isEmpty()) {
      return part;
    }
    List<Column> columns = Stream.of(part.columns().fields()).map(Texts::withFieldsNoted).toList();
    return Selection.apply(this, part.select(columns), job.key());
  }

  private Scan withDeletes(Scan part) {
    Column gone = part.origin() == Scan.Origin.FEED ? col(ChangeFeed.GONE) : lit(false);
    String sql = source.deleteWhen();
    if (sql == null) {
      return part.with(part.rows().withColumn(Scan.DELETED, gone));
    }
    VisibleColumns scope = new VisibleColumns(declared(part, readOf(part, "delete_when", sql)));
    Column met = scope.condition(setting + ".delete_when", sql);
    Column asked = when(col(Scan.FAULT).isNull().and(met), true).otherwise(false);
    return Sql.analyse(
        scope.blamed(setting + ".delete_when"),
        () -> part.with(scope.rows().withColumn(Scan.DELETED, gone.or(asked))));
  }

  private void require(Scan part, List<String> columns, String by) {
    Set<String> present = ColumnNames.setOf(part.columns());
    for (String column : columns) {
      if (!present.contains(column)) {
        throw new RefusedException(
            "%s has no column %s, which %s names.%s %s"
                .formatted(
                    part.name(),
                    column,
                    by,
                    ColumnNames.nearest(column, present),
                    select.isEmpty()
                        ? "If the source calls it something else, add it to rename."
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
        || !(select.isEmpty() || select.containsKey(Selection.STAR) || select.containsKey(column));
  }

  /** Whether {@code select} makes a column, rather than passing on the one of that name. */
  public boolean computes(String column) {
    String sql = select.get(column);
    return sql != null && !sql.strip().replace("`", "").equalsIgnoreCase(column);
  }

  private Set<String> read(String selected) {
    return roots(references("select." + selected, select.get(selected)));
  }

  /** The columns that SQL reads, by name or through a star. */
  private Set<String> readOf(Scan part, String name, @Nullable String sql) {
    return sql != null && Sql.parse(spark, setting + "." + name, sql).readsAll()
        ? ColumnNames.setOf(part.columns())
        : roots(references(name, sql));
  }

  private List<List<String>> references(String name, @Nullable String sql) {
    return sql == null ? List.of() : Sql.parse(spark, setting + "." + name, sql).references();
  }

  private static Set<String> roots(List<List<String>> references) {
    return ColumnNames.setOf(references.stream().map(it -> it.get(0)).toList());
  }
}
