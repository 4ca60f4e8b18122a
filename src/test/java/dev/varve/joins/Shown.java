package dev.varve.joins;

import static org.apache.spark.sql.functions.col;

import dev.varve.Varve;
import dev.varve.job.Layout;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/**
 * What a dimension's table shows, in plain Java and whatever its layout.
 *
 * @param rows by member and then start, with the withdrawn ones and those that mark a delete
 */
record Shown(Map<Integer, List<Version>> rows) {
  static final Shown EMPTY = new Shown(Map.of());

  /** One row, over {@code [from, to)}. An open one ends at {@link Instant#MAX}. */
  record Version(long key, Instant from, Instant to, boolean marker, Map<String, Object> values) {
    boolean live() {
      return from.isBefore(to);
    }
  }

  static Shown by(Varve dimension) {
    Layout layout = dimension.job().layout();
    Set<String> attributes = new TreeSet<>(List.of(dimension.table().columns()));
    attributes.removeIf(name -> name.matches("_.*|is_.*|(current|previous)_.*"));
    Stream.of(
            layout.surrogateKey(),
            layout.validFrom(),
            layout.validTo(),
            layout.version(),
            dimension.job().key().get(0))
        .filter(Objects::nonNull)
        .forEach(attributes::remove);
    Duration grain =
        (layout.time() == Layout.Time.DATE ? ChronoUnit.DAYS : ChronoUnit.MICROS).getDuration();

    Map<Integer, List<Version>> rows = new TreeMap<>();
    for (Row row :
        dimension
            .table()
            .select(
                col(layout.validFrom()).cast("timestamp").as("_from"),
                col(layout.validTo()).cast("timestamp").as("_to"),
                col("*"))
            .collectAsList()) {
      Map<String, Object> values = new TreeMap<>();
      attributes.forEach(name -> values.put(name, row.getAs(name)));
      rows.computeIfAbsent(row.getAs(dimension.job().key().get(0)), it -> new ArrayList<>())
          .add(
              new Version(
                  row.getAs(layout.surrogateKey()),
                  row.getTimestamp(0).toInstant(),
                  row.<Boolean>getAs("is_current")
                      ? Instant.MAX
                      : row.getTimestamp(1)
                          .toInstant()
                          .plus(layout.end() == Layout.End.INCLUSIVE ? grain : Duration.ZERO),
                  row.schema().getFieldIndex(Layout.DELETED).isDefined()
                      && row.<Boolean>getAs(Layout.DELETED),
                  values));
    }
    rows.values()
        .forEach(it -> it.sort(Comparator.comparing(Version::from).thenComparing(Version::key)));
    return new Shown(rows);
  }

  /** A null member, like an unknown one, has none. */
  List<Version> of(Object member) {
    return member == null ? List.of() : rows.getOrDefault(member, List.of());
  }

  /** The versions in which the member is present. */
  Stream<Version> present(Object member) {
    return of(member).stream().filter(it -> it.live() && !it.marker());
  }

  Optional<Version> at(Object member, Instant time) {
    return present(member)
        .filter(it -> !it.from().isAfter(time) && it.to().isAfter(time))
        .findAny();
  }

  /** Each surrogate key's member. */
  Map<Long, Integer> owners() {
    Map<Long, Integer> owners = new HashMap<>();
    rows.forEach((member, its) -> its.forEach(it -> owners.put(it.key(), member)));
    return owners;
  }

  /** The members whose rows are not the same in the other. */
  Set<Integer> differences(Shown other) {
    return Stream.concat(rows.keySet().stream(), other.rows.keySet().stream())
        .filter(member -> !of(member).equals(other.of(member)))
        .collect(Collectors.toSet());
  }
}
