package dev.varve.internal.init;

import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.schema.SourceBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Looks for columns that tell each snapshot's rows apart: in a sample first, then in all rows. */
final class KeySearch {

  record Key(List<String> columns, boolean hasNulls) {}

  private static final int MOST_PARTS = 4;
  private static final int MOST_COLUMNS = 14;
  private static final int SAMPLE = 20_000;

  /** Each costs a shuffle of the source. */
  private static final int MOST_CHECKS = 40;

  private static final Pattern KEY_LIKE =
      Pattern.compile(
          "(?i:(.*[^a-z])?(id|uuid|key|code|no|nr|number|sku|symbol))|.*[a-z](Id|ID|Key|Code|No)");

  /** Amounts and times are often unique, but only by chance. */
  private static final Pattern KEY_TYPE =
      Pattern.compile("string|tinyint|smallint|int|bigint|date|binary|boolean|decimal\\(\\d+,0\\)");

  private final Dataset<Row> rows;
  private final List<StructField> fields;
  private final List<StructField> candidates;

  /** Equal in identical rows, which a load collapses. */
  private final Column content = xxhash64(to_json(col(SourceBatch.VALUES)));

  KeySearch(Dataset<Row> rows, List<StructField> fields, Map<String, String> types) {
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
      if (isUnique(sample, parts) && checks++ < MOST_CHECKS) {
        Stream<StructField> columns = parts.stream().map(candidates::get);
        Optional<Key> key = check(columns.sorted(Comparator.comparing(fields::indexOf)).toList());
        if (key.isPresent()) {
          return key;
        }
      }
    }
    return Optional.empty();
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

  private boolean isUnique(List<Row> sample, List<Integer> parts) {
    Map<List<@Nullable Object>, Long> seen = new HashMap<>();
    for (Row row : sample) {
      List<@Nullable Object> key = new ArrayList<>();
      parts.forEach(part -> key.add(row.get(part)));
      key.add(row.get(candidates.size()));
      Long own = row.getLong(candidates.size() + 1);
      if (!Objects.requireNonNullElse(seen.put(key, own), own).equals(own)) {
        return false;
      }
    }
    return true;
  }

  private Optional<Key> check(List<StructField> parts) {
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

  private static boolean isKeyLike(StructField field) {
    return KEY_LIKE.matcher(field.name()).matches();
  }
}
