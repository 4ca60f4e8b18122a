package dev.varve.replay;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.replay.Arrivals.State;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Checks a table after each of its loads: against the guarantees, and against the model. */
public final class Referee {

  private final int members;
  private Map<Long, Line> before = Map.of();
  private long highestKey;

  public Referee(int members) {
    this.members = members;
  }

  /** Takes the table's rows by surrogate key. */
  public void check(Map<Long, Line> table, Replay replay) {
    checkKeys(table, replay.setup());
    compare(table, replay);
  }

  private void checkKeys(Map<Long, Line> table, Setup setup) {
    List<Long> issued =
        table.keySet().stream().filter(key -> !before.containsKey(key)).sorted().toList();
    assertThat(issued)
        .as("new keys are consecutive and unused")
        .isEqualTo(
            LongStream.rangeClosed(highestKey + 1, highestKey + issued.size()).boxed().toList());
    before.forEach(
        (key, line) -> {
          if (table.containsKey(key) || !setup.deletes().equals("remove")) {
            assertThat(table.get(key))
                .as("key %d survives", key)
                .extracting(Line::member)
                .isEqualTo(line.member());
          }
        });
    // A first_start hides where a row truly starts, and so what it overlaps.
    if (setup.versioned() && !setup.sentinels()) {
      issued.forEach(key -> checkNoKeyWasLeft(table.get(key), table));
    }
    highestKey += issued.size();
    before = Map.copyOf(table);
  }

  private void checkNoKeyWasLeft(Line added, Map<Long, Line> table) {
    assertThat(before.keySet().stream().filter(key -> added.continues(before.get(key))))
        .as("rows withdrawn, though %s could have had their key", added)
        .noneMatch(key -> table.get(key).withdrawn());
  }

  /** The model has one current version at most and no overlaps, so this checks those too. */
  public void compare(Map<Long, Line> table, Replay replay) {
    Map<Integer, List<Line>> byMember =
        table.values().stream()
            .filter(line -> !line.withdrawn())
            .sorted(Comparator.comparing(Line::start))
            .collect(groupingBy(Line::member));
    for (int member = 0; member < members; member++) {
      List<Line> lines = byMember.getOrDefault(member, List.of());
      State now = replay.now(member);
      if (replay.setup().versioned()) {
        assertThat(now == null ? lines.stream().map(Line::withoutEmail).toList() : lines)
            .as("versions of %d", member)
            .isEqualTo(replay.versions(member));
      } else {
        assertThat(lines)
            .hasSizeLessThan(2)
            .allMatch(it -> it.end() == null || it.end().isAfter(it.start()));
        assertThat(lines.stream().filter(it -> it.end() == null && !it.deleted()).map(Line::state))
            .as("current state of %d", member)
            .isEqualTo(now == null ? List.of() : List.of(now));
      }
    }
  }
}
