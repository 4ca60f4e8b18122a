package dev.varve.source;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Job;
import dev.varve.job.Names;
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
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** What a source's settings do to its rows: {@code rename}, {@code where}, then {@code select}. */
final class Steps {

  /** The entry of {@code select} that takes many columns at once, such as {@code after.*}. */
  private static final String STAR = "*";

  private final SparkSession spark;
  private final Job job;
  private final String setting;
  private final Source source;
  private final Map<String, String> rename = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> select = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  Steps(SparkSession spark, Job job, String setting, Source source) {
    this.spark = spark;
    this.job = job;
    this.setting = setting;
    this.source = source;
    rename.putAll(source.rename());
    select.putAll(source.select());
  }

  Source source() {
    return source;
  }

  /** Either "snapshots" or "changes". */
  String setting() {
    return setting;
  }

  String renamed(String column) {
    return rename.getOrDefault(column, column);
  }

  /** The reverse of {@link #renamed}. */
  String inSource(String column) {
    return rename.keySet().stream()
        .filter(it -> renamed(it).equalsIgnoreCase(column))
        .findFirst()
        .orElse(column);
  }

  /** The columns that the key is made from, after {@code rename}. */
  Set<String> keySources() {
    return Names.setOf(
        job.key().stream()
            .flatMap(it -> select.containsKey(it) ? read(it).stream() : Stream.of(it))
            .toList());
  }

  /** The columns named in {@code effective_at}, {@code order_by} and {@code delete_when}. */
  Set<String> controls() {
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
  List<List<String>> references() {
    List<List<String>> all = new ArrayList<>(references("where", source.where()));
    select.forEach((name, sql) -> all.addAll(references("select." + name, sql)));
    all.addAll(references("delete_when", source.deleteWhen()));
    source.orderBy().forEach(it -> all.add(List.of(it)));
    return all;
  }

  Part apply(Part part) {
    List<String> names = Arrays.stream(part.columns().fieldNames()).map(this::renamed).toList();
    Names.requireDistinct(names, part.name());
    Part renamed =
        rename.isEmpty()
            ? part
            : part.select(
                Arrays.stream(part.columns().fieldNames())
                    .map(it -> Names.column(it).as(renamed(it)))
                    .toList());
    Part shaped = selected(filtered(typedForSql(renamed)));
    require(shaped, job.key(), "key");
    require(shaped, source.orderBy(), setting + ".order_by");
    require(shaped, Stream.ofNullable(source.effectiveAt()).toList(), setting + ".effective_at");
    return shaped;
  }

  /** SQL sees a column with its {@code types} entry, or it would compare dates as text. */
  private Part typedForSql(Part part) {
    Set<String> used = roots(references("where", source.where()));
    select.keySet().stream().filter(this::computes).forEach(it -> used.addAll(read(it)));
    used.removeIf(it -> computes(it) || !job.types().containsKey(it));
    return Casts.declared(job, part, used);
  }

  private Part filtered(Part part) {
    String where = source.where();
    if (where == null) {
      return part;
    }
    // Only the key of a bad row is trusted, so only a condition on the key may leave it out.
    boolean onKey = keySources().containsAll(roots(references("where", where)));
    return Sql.analyse(
        setting + ".where, on " + part.name() + ",",
        () -> {
          Column ifBad = onKey ? coalesce(expr(where), lit(true)) : lit(true);
          Column keep = when(col(Part.FAULT).isNull(), expr(where)).otherwise(ifBad);
          return part.with(part.rows().where(keep));
        });
  }

  private Part selected(Part part) {
    if (select.isEmpty()) {
      return part;
    }
    Set<String> key = Names.setOf(job.key());
    Set<String> taken = Names.setOf(select.keySet());
    List<Column> columns = new ArrayList<>();
    source
        .select()
        .forEach(
            (name, sql) -> {
              Dataset<Row> alone =
                  Sql.analyse(
                      setting + ".select." + name + ", on " + part.name() + ",",
                      () -> part.rows().select(expr(sql)));
              if (name.equals(STAR)) {
                String prefix = sql.strip().replaceFirst("\\*$", "");
                Arrays.stream(alone.columns())
                    .filter(it -> !it.startsWith(Part.NOTE) && taken.add(it))
                    .forEach(it -> columns.add(col(prefix + Names.quote(it)).as(it)));
              } else if (key.contains(name) || !part.origin().isText()) {
                columns.add(expr(sql).as(name));
              } else {
                // The cells of a bad row may have slipped, and must not make the SQL fail.
                columns.add(when(col(Part.FAULT).isNull(), expr(sql)).as(name));
              }
            });
    Set<String> controls = controls();
    Arrays.stream(part.columns().fieldNames())
        .filter(it -> controls.contains(it) && !taken.contains(it))
        .forEach(it -> columns.add(Names.column(it)));
    return Sql.analyse(setting + ".select", () -> part.select(columns));
  }

  private void require(Part part, List<String> columns, String by) {
    Set<String> present = Names.setOf(part.columns());
    for (String column : columns) {
      if (!present.contains(column)) {
        throw new RefusedException(
            "%s has no column %s, which %s names.%s %s"
                .formatted(
                    part.name(),
                    column,
                    by,
                    Names.nearest(column, present),
                    select.isEmpty()
                        ? "If the source calls it something else, add it to rename."
                        : "select keeps only what it lists; the entry \"*\": \"*\" keeps the rest."));
      }
    }
  }

  /** Whether {@code select} makes a column, rather than passing on the one of that name. */
  boolean computes(String column) {
    String sql = select.get(column);
    return sql != null && !sql.strip().replace("`", "").equalsIgnoreCase(column);
  }

  private Set<String> read(String selected) {
    return roots(references("select." + selected, select.get(selected)));
  }

  private List<List<String>> references(String name, @Nullable String sql) {
    return sql == null ? List.of() : Sql.references(spark, setting + "." + name, sql);
  }

  private static Set<String> roots(List<List<String>> references) {
    return Names.setOf(references.stream().map(it -> it.get(0)).toList());
  }
}
