package dev.varve.joins;

import dev.varve.Bed;
import dev.varve.TestSpark;
import dev.varve.joins.Shown.Version;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/**
 * Random loads for one input. Times and values are few, so that ties, corrections and equal
 * neighbours are common. Odd members rest after the first load and refer only to odd categories, so
 * no later join has reason to read them.
 *
 * @param attributes {@code category} and {@code parent} refer to categories; the others are text
 */
record RandomRows(Random random, String key, int members, List<String> attributes) {
  static final int CATEGORIES = 120;
  private static final int HALF_DAYS = 16;

  /** What the table shows for that time, but for some members. */
  Dataset<Row> snapshot(Shown table, Instant time) {
    Set<Integer> chosen = Set.copyOf(choose(table));
    List<Row> rows = new ArrayList<>();
    for (int member = 0; member < members; member++) {
      Optional<Map<String, Object>> values = table.at(member, time).map(Version::values);
      if (chosen.contains(member)) {
        values = oneIn(4) ? Optional.empty() : Optional.of(values(member, values));
      }
      if (values.isPresent()) {
        rows.add(row(member, values.get()));
      }
    }
    return frame(rows, "");
  }

  Dataset<Row> changes(Shown table) {
    List<Row> rows = new ArrayList<>();
    for (int member : choose(table)) {
      for (Instant time : times(1 + random.nextInt(3))) {
        rows.add(row(member, like(table, member, time), time, oneIn(6)));
      }
    }
    return frame(rows, ", at timestamp, gone boolean");
  }

  /** Ranges with gaps, and now and then an empty one, which leaves its member no history. */
  Dataset<Row> timelines(Shown table) {
    List<Row> rows = new ArrayList<>();
    for (int member : choose(table)) {
      List<Instant> times = times(1 + random.nextInt(5));
      if (oneIn(10)) {
        rows.add(row(member, like(table, member, times.get(0)), times.get(0), times.get(0)));
        continue;
      }
      for (int i = 0; i < times.size(); i++) {
        if (i == 0 || !oneIn(5)) {
          Instant end = i + 1 < times.size() ? times.get(i + 1) : null;
          rows.add(row(member, like(table, member, times.get(i)), times.get(i), end));
        }
      }
    }
    return frame(rows, ", since timestamp, until timestamp");
  }

  /** Nearly all for an empty table, and else half of the even members. */
  private List<Integer> choose(Shown table) {
    return IntStream.range(0, members)
        .filter(it -> table.rows().isEmpty() ? !oneIn(10) : it % 2 == 0 && oneIn(2))
        .boxed()
        .toList();
  }

  private Map<String, Object> like(Shown table, int member, Instant time) {
    return values(member, table.at(member, time).map(Version::values));
  }

  /** About half of the values stay as shown, so a change often touches one column alone. */
  private Map<String, Object> values(int member, Optional<Map<String, Object>> shown) {
    Map<String, Object> values = new HashMap<>(shown.orElse(Map.of()));
    for (String name : attributes) {
      if (shown.isEmpty() || oneIn(2)) {
        values.put(
            name, oneIn(8) ? null : refers(name) ? category(member) : name + random.nextInt(2));
      }
    }
    return values;
  }

  /** A few of them do not exist. */
  private Object category(int member) {
    return random.nextInt(CATEGORIES + 6) | (member % 2);
  }

  private List<Instant> times(int count) {
    return random
        .ints(0, HALF_DAYS)
        .distinct()
        .limit(count)
        .sorted()
        .mapToObj(it -> Bed.day(1).plus(12L * it, ChronoUnit.HOURS))
        .toList();
  }

  private boolean oneIn(int cases) {
    return random.nextInt(cases) == 0;
  }

  private static boolean refers(String attribute) {
    return attribute.equals("category") || attribute.equals("parent");
  }

  private Row row(int member, Map<String, Object> values, Object... more) {
    List<Object> cells = new ArrayList<>(List.of(member));
    attributes.forEach(name -> cells.add(values.get(name)));
    Arrays.stream(more)
        .forEach(it -> cells.add(it instanceof Instant at ? Timestamp.from(at) : it));
    return RowFactory.create(cells.toArray());
  }

  private Dataset<Row> frame(List<Row> rows, String more) {
    String columns =
        attributes.stream()
            .map(name -> name + (refers(name) ? " int" : " string"))
            .collect(Collectors.joining(", ", key + " int, ", more));
    return TestSpark.SPARK.createDataFrame(rows, StructType.fromDDL(columns));
  }
}
