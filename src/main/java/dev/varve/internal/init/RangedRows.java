package dev.varve.internal.init;

import dev.varve.internal.text.UsualName;
import dev.varve.model.InitOptions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/**
 * Rows that read as versions: their range, and the key of their members.
 *
 * @param columns all of them, in their order
 */
record RangedRows(List<StructField> columns, RangeColumns range, MemberKey key) {

  /**
   * Tries the pairs of times that are named like a range.
   *
   * @param types those that text columns can take
   */
  static Optional<RangedRows> find(
      Dataset<Row> rows,
      List<StructField> columns,
      Map<String, String> types,
      InitOptions options) {
    List<StructField> times =
        columns.stream()
            .filter(
                it ->
                    types
                        .getOrDefault(it.name(), it.dataType().typeName())
                        .matches("date|timestamp.*"))
            .toList();
    List<RangeColumns> named = RangeColumns.byName(times);
    return (named.isEmpty() && options.as() != null ? RangeColumns.byPosition(times) : named)
        .stream()
            .flatMap(
                range ->
                    MemberKey.find(range.addTo(rows), without(range, columns), types, options.key())
                        .map(key -> new RangedRows(columns, range, key))
                        .stream())
            .filter(it -> !named.isEmpty() || it.key.fit().adjoining() > it.key.fit().conflicts())
            .max(Comparator.comparing(it -> it.key.fit().adjoining()));
  }

  private static List<StructField> without(RangeColumns range, List<StructField> columns) {
    return columns.stream().filter(it -> !range.has(it)).toList();
  }

  /** Those that belong to neither the range nor the key. */
  List<StructField> otherColumns() {
    return without(range, columns).stream()
        .filter(it -> !key.fit().columns().contains(it))
        .toList();
  }

  /** Whether the rows are histories, rather than things that each have an id and two dates. */
  boolean areHistories() {
    int keyAt = columns.indexOf(key.fit().columns().get(0));
    Predicate<StructField> endsInKey = it -> UsualName.words(it).endsWith("key");
    Predicate<StructField> surrogate =
        range.speaksOfVersions()
            ? UsualName.MAYBE_SURROGATE::fits
            : endsInKey.and(it -> key.fit().columns().stream().noneMatch(endsInKey));
    return key.fit().showsHistory()
        && key.others().stream()
            .filter(it -> it.later() == 0 && it.isKeyLike() && it.columns().size() == 1)
            .map(it -> it.columns().get(0))
            .noneMatch(it -> columns.indexOf(it) < keyAt && !surrogate.test(it));
  }
}
