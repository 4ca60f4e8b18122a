package dev.varve.replay;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Random snapshots and changes, shuffled, split into loads, repeated and corrected. */
public final class Arrivals {

  /** One thing that happens to a dimension. */
  public sealed interface Step {}

  /** A snapshot. Its doubled members have two rows that differ, and so are quarantined. */
  public record Extract(Instant asOf, Map<Integer, State> members, Set<Integer> doubled) {}

  /** A change, which deletes if it has no state. */
  public record Change(int member, Instant at, int order, State state) {}

  /** What arrives for one load. The snapshots are oldest first. */
  public record Batch(List<Extract> snapshots, List<Change> changes) implements Step {}

  /** Facts that name these members, and are looked up with inference. */
  public record Facts(Set<Integer> members) implements Step {}

  /** The erasure of some of a member's attributes, or of all if none is named. */
  public record Erasure(int member, List<String> columns) implements Step {

    public List<String> blanks() {
      return columns.isEmpty() ? State.COLUMNS : columns;
    }
  }

  private static final Instant FIRST_DAY = Instant.parse("2024-01-01T00:00:00Z");
  private static final int DAYS = 8;

  private final Random random;
  private final int members;

  private Arrivals(long seed, int members) {
    this.random = new Random(seed);
    this.members = members;
  }

  /** The given number of shuffled batches, then one with a single snapshot that is the newest. */
  public static List<Step> loads(long seed, int members, int shuffled) {
    return List.copyOf(new Arrivals(seed, members).batches(shuffled));
  }

  /** The same with facts before each shuffled batch, and erasures before all but the first. */
  public static List<Step> withFactsAndErasures(long seed, int members, int shuffled) {
    Arrivals arrivals = new Arrivals(seed, members);
    List<Batch> batches = arrivals.batches(shuffled);
    List<Integer> all = IntStream.range(0, members).boxed().toList();
    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < shuffled; i++) {
      List<Integer> named = arrivals.some(all, members / 3);
      steps.add(new Facts(Set.copyOf(named)));
      if (i > 0) {
        // One that facts have named has a row, without which erasing is refused.
        steps.add(
            new Erasure(named.get(0), arrivals.some(State.COLUMNS, arrivals.random.nextInt(4))));
      }
      steps.add(batches.get(i));
    }
    steps.add(batches.get(shuffled));
    return steps;
  }

  /** The same steps, where a change that comes again says what it said the first time. */
  public static List<Step> withoutCorrectedChanges(List<Step> steps) {
    Map<Change, Change> first = new HashMap<>();
    UnaryOperator<Change> repeat =
        it -> first.computeIfAbsent(new Change(it.member(), it.at(), it.order(), null), any -> it);
    return steps.stream()
        .map(
            step ->
                step instanceof Batch batch
                    ? new Batch(batch.snapshots(), batch.changes().stream().map(repeat).toList())
                    : step)
        .toList();
  }

  private List<Batch> batches(int shuffled) {
    List<Batch> batches = new ArrayList<>();
    for (int i = 0; i < shuffled; i++) {
      batches.add(new Batch(new ArrayList<>(), new ArrayList<>()));
    }
    scatterSnapshots(batches);
    scatterChanges(batches);
    batches.add(new Batch(List.of(snapshot(DAYS, false)), List.of()));
    return batches;
  }

  private void scatterSnapshots(List<Batch> batches) {
    for (int day = 0; day < DAYS; day++) {
      Extract snapshot = snapshot(day, true);
      for (Batch batch : some(batches, random.nextInt(5) / 2)) {
        batch.snapshots().add(random.nextBoolean() ? snapshot : snapshot(day, true));
      }
    }
  }

  private void scatterChanges(List<Batch> batches) {
    for (int member = 0; member < members; member++) {
      // Three times a day, two of them the same: midnight, which snapshots have too, and noon.
      List<Integer> slots = IntStream.range(0, DAYS * 3).boxed().toList();
      for (int slot : some(slots, random.nextInt(7))) {
        Instant at = FIRST_DAY.plus(Duration.ofHours(slot / 3 * 24L + (slot % 3 == 2 ? 12 : 0)));
        Change change = new Change(member, at, 9 + slot % 3, stateOrNone(member));
        for (Batch batch : some(batches, 1 + random.nextInt(4) / 3)) {
          boolean corrected = random.nextInt(4) == 0;
          batch
              .changes()
              .add(
                  corrected ? new Change(member, at, change.order(), stateOrNone(member)) : change);
        }
      }
    }
  }

  private Extract snapshot(int day, boolean untidy) {
    Map<Integer, State> states = new HashMap<>();
    Set<Integer> doubled = new HashSet<>();
    for (int member = 0; member < members; member++) {
      State state = stateOrNone(member);
      if (state != null) {
        states.put(member, state);
        if (untidy && random.nextInt(10) == 0) {
          doubled.add(member);
        }
      }
    }
    return new Extract(FIRST_DAY.plus(Duration.ofDays(day)), states, doubled);
  }

  /**
   * Few values, so that neighbours are often equal. Some members are seldom there, so that a
   * correction often takes back all that was seen of them.
   */
  private State stateOrNone(int member) {
    return random.nextInt(5) < (member % 4 == 3 ? 4 : 1)
        ? null
        : new State(
            pick("red", "red", "red", "blue", null),
            pick("a", "a", "a", "a", "b"),
            pick("x", "x", "x", "y", null),
            pick("web", "web", "web", "web", "web", "shop", null),
            pick("north", "north", "north", "north", "north", "south", null),
            pick("p", "p", "p", "p", "q", "r", null));
  }

  private String pick(String... values) {
    return values[random.nextInt(values.length)];
  }

  private <T> List<T> some(List<T> all, int count) {
    List<T> shuffled = new ArrayList<>(all);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, count);
  }
}
