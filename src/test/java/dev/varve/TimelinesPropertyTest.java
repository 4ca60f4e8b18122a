package dev.varve;

import static dev.varve.Bed.row;
import static dev.varve.Bed.rows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random restatements of many members, beside a model that knows each member's colour by day. */
@Tag("ci")
class TimelinesPropertyTest {

  private static final int MEMBERS = 400;
  private static final int DAYS = 14;
  private static final int OPEN = 99;

  private record Stretch(String colour, int start, int end) {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WHOLE | to: until, end: exclusive | timestamp
          JOIN | to: until, end: exclusive | timestamp
          JOIN | to: until, end: inclusive | date
          JOIN | to: null | date
          """)
  void theTableShowsEachMembersLastTimelineUnderTheKeysOfTheRule(Way way, String to, String time) {
    Bed bed =
        way.bed(
            "timelines: {from: since, %s}\nlayout: {time: %s}\ncolumns: {until: ignore}\nguards: {max_closed: null}"
                .formatted(to, time));
    Random random = new Random(to.hashCode() + way.name().hashCode());
    boolean ends = !to.contains("null");
    Map<Integer, String[]> colours = new HashMap<>();
    Map<Integer, Integer> heldEnds = new HashMap<>();
    Map<Integer, Map<Long, Stretch>> before = Map.of();
    for (int asOf : List.of(11, 12, 13, 13, 15)) {
      Map<Integer, List<Stretch>> expected = new HashMap<>();
      StringBuilder rows = new StringBuilder();
      for (int id = 0; id < MEMBERS; id++) {
        if (random.nextInt(6) > 0) {
          String[] days = colours.computeIfAbsent(id, any -> new String[DAYS + 1]);
          restate(days, random, ends);
          rows.append(text(id, days, random, to.contains("inclusive")));
          expected.put(id, stretches(days, asOf, any -> false));
          heldEnds.put(id, nextEnd(days, asOf));
        }
      }

      bed.timelines(asOf, rows.toString());

      Map<Integer, Map<Long, Stretch>> after = stored(bed);
      for (int id = 0; id < MEMBERS; id++) {
        Map<Long, Stretch> old = before.getOrDefault(id, Map.of());
        Map<Long, Stretch> now = after.getOrDefault(id, Map.of());
        if (expected.containsKey(id)) {
          check(old, expected.get(id), now);
        } else {
          int end = heldEnds.getOrDefault(id, OPEN);
          Map<Long, Stretch> ended = new HashMap<>(old);
          ended.replaceAll(
              (key, it) ->
                  it.end == OPEN && end <= asOf ? new Stretch(it.colour, it.start, end) : it);
          assertThat(now).isEqualTo(ended);
        }
      }
      before = after;
    }
    assertThat(bed.varve().audit().sound()).isTrue();
  }

  /** The first day after the as-of on which the member has just gone. */
  private static int nextEnd(String[] days, int asOf) {
    return IntStream.rangeClosed(asOf + 1, DAYS)
        .filter(day -> days[day] == null && days[day - 1] != null)
        .findFirst()
        .orElse(OPEN);
  }

  /** Paints over none, one or two stretches of days. */
  private static void restate(String[] days, Random random, boolean gaps) {
    for (int strokes = random.nextInt(3); strokes > 0 || (days[DAYS] == null && !gaps); strokes--) {
      int start = 1 + random.nextInt(DAYS);
      int end =
          days[start] == null && !gaps
              ? DAYS + 1
              : Math.min(DAYS + 1, start + 1 + random.nextInt(8));
      int colour = random.nextInt(gaps ? 4 : 3);
      Arrays.fill(days, start, end, colour == 3 ? null : "c" + colour);
    }
  }

  /** The rows of a source, which parts some equal neighbours. */
  private static String text(int id, String[] days, Random random, boolean inclusive) {
    List<Stretch> stretches = stretches(days, DAYS, any -> random.nextInt(8) == 0);
    if (stretches.isEmpty()) { // A range that is always held leaves no history.
      stretches = List.of(new Stretch("c0", 50, OPEN));
    }
    return stretches.stream()
        .map(
            it ->
                " %d:%s[%d,%s)"
                    .formatted(
                        id,
                        it.colour,
                        it.start,
                        it.end == OPEN ? "" : it.end - (inclusive ? 1 : 0)))
        .collect(joining());
  }

  private static List<Stretch> stretches(String[] days, int asOf, IntPredicate parted) {
    List<Stretch> stretches = new ArrayList<>();
    int last = Math.min(asOf, DAYS);
    for (int start = 1, day = 2; day <= last + 1; day++) {
      if (day > last || !Objects.equals(days[day], days[start]) || parted.test(day)) {
        if (days[start] != null) {
          stretches.add(new Stretch(days[start], start, day > last ? OPEN : day));
        }
        start = day;
      }
    }
    return stretches;
  }

  private static Map<Integer, Map<Long, Stretch>> stored(Bed bed) {
    Map<Integer, Map<Long, Stretch>> members = new HashMap<>();
    for (Row row :
        bed.select(
            "int(id)",
            "surrogate_key",
            "colour",
            "dayofyear(valid_from)",
            "coalesce(dayofyear(valid_to), 99)")) {
      members
          .computeIfAbsent(row.getInt(0), any -> new LinkedHashMap<>())
          .put(row.getLong(1), new Stretch(row.getString(2), row.getInt(3), row.getInt(4)));
    }
    return members;
  }

  /**
   * The same start, else the earliest unclaimed overlapping row with equal values, else a new key.
   */
  private static void check(
      Map<Long, Stretch> old, List<Stretch> expected, Map<Long, Stretch> now) {
    String story = "%s, restated as %s, gave %s".formatted(old, expected, now);
    assertThat(now.keySet()).as(story).containsAll(old.keySet());
    assertThat(now.values().stream().filter(it -> it.start < it.end)).as(story).isEqualTo(expected);
    Map<Long, Stretch> unclaimed = new LinkedHashMap<>(old);
    unclaimed
        .values()
        .removeIf(it -> it.start == it.end || expected.stream().anyMatch(e -> e.start == it.start));
    for (Stretch version : expected) {
      List<Long> sameStart = keys(old, it -> it.start == version.start);
      List<Long> live = keys(old, it -> it.start == version.start && it.start < it.end);
      List<Long> alike =
          keys(
              unclaimed,
              it ->
                  it.colour.equals(version.colour)
                      && it.start < version.end
                      && version.start < it.end);
      long key = keys(now, version::equals).get(0);
      if (!sameStart.isEmpty()) {
        assertThat(key).as(story).isIn(live.isEmpty() ? sameStart : live);
      } else if (!alike.isEmpty()) {
        assertThat(key).as(story).isEqualTo(alike.get(0));
        unclaimed.remove(key);
      } else {
        assertThat(old).as(story).doesNotContainKey(key);
      }
    }
  }

  private static List<Long> keys(Map<Long, Stretch> rows, Predicate<Stretch> test) {
    return rows.keySet().stream().filter(it -> test.test(rows.get(it))).toList();
  }
}
