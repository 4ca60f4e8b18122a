package dev.varve.internal.source.shape;

import dev.varve.internal.catalyst.ParsedExpression;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Source;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** The SQL in a source's settings, and what it reads. Columns go by their names after rename. */
public final class SourceSql {

  private final Map<String, JobSql> select = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, JobSql> previousKey = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Optional<JobSql> where;
  private final Optional<JobSql> deleteWhen;
  private final Optional<JobSql> truncateWhen;
  private final Set<String> controls = ColumnNames.setOf(List.of());

  SourceSql(SparkSession spark, String setting, Source source, UnaryOperator<String> renamed) {
    BiFunction<String, String, JobSql> parse =
        (name, sql) -> JobSql.parse(spark, setting + "." + name, sql);
    where = Optional.ofNullable(source.where()).map(it -> parse.apply("where", it));
    source.select().forEach((name, it) -> select.put(name, parse.apply("select." + name, it)));
    source
        .previousKey()
        .forEach((name, it) -> previousKey.put(name, parse.apply("previous_key." + name, it)));
    deleteWhen = Optional.ofNullable(source.deleteWhen()).map(it -> parse.apply("delete_when", it));
    truncateWhen =
        Optional.ofNullable(source.truncateWhen()).map(it -> parse.apply("truncate_when", it));
    deleteWhen.map(JobSql::names).ifPresent(controls::addAll);
    truncateWhen.map(JobSql::names).ifPresent(controls::addAll);
    controls.addAll(source.orderBy());
    Optional.ofNullable(source.effectiveAt()).ifPresent(controls::add);
    Optional.ofNullable(source.ranges()).ifPresent(it -> controls.addAll(it.columns()));
    Optional.ofNullable(source.incremental())
        .ifPresent(it -> controls.add(renamed.apply(it.column())));
  }

  Map<String, JobSql> select() {
    return select;
  }

  Map<String, JobSql> previousKey() {
    return previousKey;
  }

  Optional<JobSql> where() {
    return where;
  }

  Optional<JobSql> deleteWhen() {
    return deleteWhen;
  }

  Optional<JobSql> truncateWhen() {
    return truncateWhen;
  }

  /** What works something out before {@code select} has had its effect. */
  Stream<JobSql> onSourceRows() {
    Stream<JobSql> computing = select.keySet().stream().filter(this::computes).map(select::get);
    return Stream.of(where.stream(), previousKey.values().stream(), computing).flatMap(it -> it);
  }

  /** The columns that steer a load, such as {@code effective_at}, rather than describe a member. */
  Set<String> controls() {
    return controls;
  }

  /** The columns that are stored only if {@code columns} gives them a role. */
  public Set<String> unstored() {
    Set<String> names = ColumnNames.setOf(controls);
    previousKey.values().stream()
        .flatMap(it -> it.names().stream())
        .filter(it -> !select.containsKey(it))
        .forEach(names::add);
    return names;
  }

  /** The key column whose previous value is this column, as it stands. */
  public Optional<String> keyBefore(String column) {
    return previousKey.entrySet().stream()
        .filter(it -> it.getValue().isColumn(column))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Every column and nested field that the settings name. */
  public List<List<String>> references() {
    return Stream.concat(all().flatMap(SourceSql::named), controls.stream().map(List::of)).toList();
  }

  /** What the entries of {@code select} name that give such a column. */
  public List<List<String>> referencesFor(Predicate<String> column) {
    return select.entrySet().stream()
        .filter(it -> column.test(it.getKey()))
        .flatMap(it -> named(it.getValue()))
        .toList();
  }

  /** The structs whose fields SQL takes with a star. */
  public List<List<String>> spreads() {
    return all().flatMap(it -> it.parsed().spreads().stream()).toList();
  }

  /** The array whose elements {@code select} makes rows of. */
  public Optional<List<String>> inlined() {
    return star().flatMap(ParsedExpression::inlined);
  }

  public boolean names(String column) {
    return references().stream().anyMatch(it -> it.get(0).equalsIgnoreCase(column));
  }

  /** Whether it sees a column, by name or through a star. */
  public boolean reads(String column) {
    return names(column) || all().anyMatch(it -> it.parsed().readsAll());
  }

  public boolean filtersBy(String column) {
    return where.filter(it -> it.names().contains(column)).isPresent();
  }

  /** Whether the source decides which columns there are, since {@code select} does not list all. */
  boolean takesMany() {
    return select.isEmpty() || star().isPresent();
  }

  /** Whether a source's column comes through {@code select} as it is. */
  public boolean passes(String column) {
    return select.containsKey(column)
        ? !computes(column)
        : select.isEmpty()
            || star().filter(it -> it.isStar() && it.spreads().isEmpty()).isPresent();
  }

  /** Whether {@code select} makes a column, rather than passing on the one of that name. */
  public boolean computes(String column) {
    JobSql sql = select.get(column);
    return sql != null && !sql.isColumn(column);
  }

  private Optional<ParsedExpression> star() {
    return Optional.ofNullable(select.get(Selection.STAR)).map(JobSql::parsed);
  }

  public Stream<JobSql> all() {
    return Stream.of(
            where.stream(),
            previousKey.values().stream(),
            select.values().stream(),
            deleteWhen.stream(),
            truncateWhen.stream())
        .flatMap(it -> it);
  }

  private static Stream<List<String>> named(JobSql sql) {
    return Stream.concat(sql.parsed().references().stream(), sql.parsed().spreads().stream());
  }
}
