package dev.varve.internal.init;

import static org.apache.spark.sql.functions.approx_count_distinct;
import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.InvalidJobException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Looks for columns that tell each snapshot's rows apart: in a sample first, then in all rows. */
final class KeySearch {

  record Key(List<String> columns, boolean hasNulls) {}

  static final int MOST_PARTS = 4;
  private static final int MOST_COLUMNS = 14;
  private static final int SAMPLE = 20_000;

  /** Each costs a shuffle of the source. */
  private static final int MOST_CHECKS = 40;

  /** Each adds a hash of every row to a shuffle. */
  private static final int MOST_NEAR = 20;

  /** More rows than this for each value are no member's, and one task would have to sort them. */
  private static final int MOST_VERSIONS = 100_000;

  private static final Pattern KEY_LIKE =
      Pattern.compile(
          "(?i:(.*[^a-z])?(id|uuid|key|code|no|nr|number|sku|symbol))|.*[a-z](Id|ID|Key|Code|No)");

  /** Amounts and times are often unique, but only by chance. */
  private static final Pattern KEY_TYPE =
      Pattern.compile("string|tinyint|smallint|int|bigint|date|binary|boolean|decimal\\(\\d+,0\\)");

  private final Dataset<Row> rows;
  private final List<StructField> fields;
  private final List<StructField> candidates;

  private final Column content;

  /** Rows with the same {@code content} count as one, as they do in a load. */
  KeySearch(
      Dataset<Row> rows, List<StructField> fields, Map<String, String> types, Column content) {
    this.content = content;
    this.rows = rows;
    this.fields = fields;
    this.candidates =
        fields.stream()
            .filter(
                it ->
                    KEY_TYPE
                        .matcher(types.getOrDefault(it.name(), it.dataType().simpleString()))
                        .matches())
            .sorted(Comparator.comparing(it -> fields.indexOf(it) > 1 && !isKeyLike(it)))
            .limit(MOST_COLUMNS)
            .toList();
  }

  /** Equal in rows that have the same values in these columns, whatever their types and names. */
  static Column content(List<StructField> columns) {
    Stream<Column> values =
        IntStream.range(0, columns.size())
            .mapToObj(i -> Proposal.value(columns.get(i)).as("c" + i));
    return columns.isEmpty() ? lit(0L) : xxhash64(to_json(struct(values.toArray(Column[]::new))));
  }

  /** The columns of a key that the user has named. */
  static List<StructField> named(List<StructField> columns, List<String> names) {
    StructType all = new StructType(columns.toArray(StructField[]::new));
    return names.stream()
        .map(
            name ->
                ColumnNames.find(all, name)
                    .orElseThrow(
                        () ->
                            new InvalidJobException(
                                "There is no column %s that could be part of the key.%s"
                                    .formatted(
                                        name,
                                        ColumnNames.nearest(name, List.of(all.fieldNames()))))))
        .toList();
  }

  Optional<Key> find() {
    List<Row> sample = sample();
    List<Integer> withNulls =
        IntStream.range(0, candidates.size())
            .filter(i -> sample.stream().anyMatch(row -> row.isNullAt(i)))
            .boxed()
            .toList();
    List<List<Integer>> likeliestFirst =
        combinations(List.of())
            .sorted(
                Comparator.<List<Integer>, Boolean>comparing(
                        it -> it.stream().anyMatch(withNulls::contains))
                    .thenComparing(
                        it -> !it.stream().map(candidates::get).allMatch(KeySearch::isKeyLike))
                    .thenComparing(List::size))
            .toList();
    int checks = 0;
    for (List<Integer> parts : likeliestFirst) {
      if (isUnique(sample, parts, repeats -> repeats == 0) && checks++ < MOST_CHECKS) {
        Optional<Key> key = check(columns(parts));
        if (key.isPresent()) {
          return key;
        }
      }
    }
    return Optional.empty();
  }

  /** The smallest keys that tell the sample's rows apart but for some damage, likeliest first. */
  List<List<StructField>> nearlyUnique() {
    List<Row> sample = sample();
    Predicate<List<Integer>> varied = sample.size() < SAMPLE ? any -> true : hasEnoughValues();
    List<List<Integer>> found = new ArrayList<>();
    for (List<Integer> parts :
        combinations(List.of()).sorted(Comparator.comparing(List::size)).toList()) {
      if (found.stream().noneMatch(parts::containsAll)
          && varied.test(parts)
          && isUnique(sample, parts, repeats -> KeyFit.isDamage(repeats, sample.size()))) {
        found.add(parts);
      }
    }
    return found.stream()
        .map(this::columns)
        .sorted(
            Comparator.comparing(
                it -> it.size() > 1 && !it.stream().allMatch(KeySearch::isKeyLike)))
        .limit(MOST_NEAR)
        .toList();
  }

  /**
   * Where each row has its own start, even a flag tells a sample's rows apart. Values are counted
   * in all rows, since the sample may hold only a few members.
   */
  private Predicate<List<Integer>> hasEnoughValues() {
    Stream<Column> values =
        candidates.stream().map(it -> approx_count_distinct(xxhash64(Proposal.value(it))));
    Row counts =
        rows.select(Stream.concat(values, Stream.of(count("*"))).toArray(Column[]::new)).first();
    long all = counts.getLong(candidates.size());
    return parts ->
        parts.stream().mapToDouble(counts::getLong).reduce(MOST_VERSIONS, (a, b) -> a * b) >= all;
  }

  /** The keys that have one more column. */
  List<List<StructField>> wider(List<StructField> key) {
    return candidates.stream()
        .filter(it -> key.size() < MOST_PARTS && !key.contains(it))
        .map(more -> fields.stream().filter(it -> key.contains(it) || it.equals(more)).toList())
        .toList();
  }

  private List<StructField> columns(List<Integer> parts) {
    return parts.stream()
        .map(candidates::get)
        .sorted(Comparator.comparing(fields::indexOf))
        .toList();
  }

  /** A hash of each candidate, then the row's extract and content. */
  private List<Row> sample() {
    Stream<Column> hashes =
        candidates.stream().map(Proposal::value).map(it -> when(it.isNotNull(), xxhash64(it)));
    return rows.select(
            Stream.concat(hashes, Stream.of(col(SourceBatch.EXTRACT), content))
                .toArray(Column[]::new))
        .takeAsList(SAMPLE);
  }

  private Stream<List<Integer>> combinations(List<Integer> start) {
    int from = start.isEmpty() ? 0 : start.get(start.size() - 1) + 1;
    return IntStream.range(from, start.size() < MOST_PARTS ? candidates.size() : 0)
        .mapToObj(next -> Stream.concat(start.stream(), Stream.of(next)).toList())
        .flatMap(it -> Stream.concat(Stream.of(it), combinations(it)));
  }

  private boolean isUnique(List<Row> sample, List<Integer> parts, LongPredicate tolerable) {
    long repeats = 0;
    Map<List<@Nullable Object>, Long> seen = new HashMap<>();
    for (Row row : sample) {
      List<@Nullable Object> key = new ArrayList<>();
      parts.forEach(part -> key.add(row.get(part)));
      key.add(row.get(candidates.size()));
      Long own = row.getLong(candidates.size() + 1);
      if (!Objects.requireNonNullElse(seen.put(key, own), own).equals(own)
          && !tolerable.test(++repeats)) {
        return false;
      }
    }
    return true;
  }

  /** Empty unless these columns tell all the rows apart. */
  Optional<Key> check(List<StructField> parts) {
    List<Column> values = parts.stream().map(Proposal::value).toList();
    Column anyNull = values.stream().map(Column::isNull).reduce(lit(false), Column::or);
    Row found =
        rows.groupBy(col(SourceBatch.EXTRACT), struct(values.toArray(Column[]::new)))
            .agg(min(content).notEqual(max(content)).as("shared"), bool_or(anyNull).as("null"))
            .agg(bool_or(col("shared")).as("shared"), bool_or(col("null")).as("null"))
            .first();
    return found.<Boolean>getAs("shared")
        ? Optional.empty()
        : Optional.of(
            new Key(parts.stream().map(StructField::name).toList(), found.<Boolean>getAs("null")));
  }

  static boolean isKeyLike(StructField field) {
    return KEY_LIKE.matcher(field.name()).matches();
  }
}
