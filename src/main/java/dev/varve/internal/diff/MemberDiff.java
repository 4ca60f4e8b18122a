package dev.varve.internal.diff;

import dev.varve.internal.diff.SideReader.MemberSide;
import dev.varve.internal.history.Values;
import dev.varve.internal.schema.VersionColumns;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Walks through one member's two histories side by side, once. */
final class MemberDiff {
  /** In place of a column's position. */
  static final int WHOLE_ROW = -1;

  /**
   * The longest time for which the sides disagree in one way.
   *
   * @param before the old side's values, or null if it lacks the member. Of a difference in one
   *     column it has that alone, as has {@code after}.
   */
  record Difference(
      long start,
      long end,
      int column,
      @Nullable Values before,
      @Nullable Values after,
      boolean damaged) {

    boolean goesOnIn(Difference next) {
      return end == next.start && alike(before, next.before) && alike(after, next.after);
    }

    private static boolean alike(@Nullable Values one, @Nullable Values other) {
      return one == null ? other == null : other != null && one.storedAs(other);
    }
  }

  private final List<Difference> found = new ArrayList<>();

  /** By column, where its latest difference is among those found. */
  private final Map<Integer, Integer> latest = new HashMap<>();

  private MemberDiff() {}

  static List<Difference> between(MemberSide before, MemberSide after) {
    MemberDiff diff = new MemberDiff();
    for (DiffPeriod row : before.damaged()) {
      diff.found.add(new Difference(row.start(), row.end(), WHOLE_ROW, row.values(), null, true));
    }
    for (DiffPeriod row : after.damaged()) {
      diff.found.add(new Difference(row.start(), row.end(), WHOLE_ROW, null, row.values(), true));
    }
    if (diff.found.isEmpty()) {
      diff.walk(queue(before.periods(), after.periods()), queue(after.periods(), before.periods()));
    }
    return diff.found;
  }

  private static Deque<DiffPeriod> queue(List<DiffPeriod> own, List<DiffPeriod> other) {
    Deque<DiffPeriod> queue = new ArrayDeque<>(own);
    if (!own.isEmpty() && !other.isEmpty()) {
      queue.addFirst(queue.removeFirst().startingLike(other.get(0)));
    }
    return queue;
  }

  private void walk(Deque<DiffPeriod> before, Deque<DiffPeriod> after) {
    for (long now = Long.MIN_VALUE; now < VersionColumns.OPEN; ) {
      Values was = valuesAt(now, before);
      Values is = valuesAt(now, after);
      long next = Math.min(edgeAfter(now, before), edgeAfter(now, after));
      if (was != null && is != null) {
        compare(now, next, was, is);
      } else if (was != null || is != null) {
        add(new Difference(now, next, WHOLE_ROW, was, is, false));
      }
      now = next;
    }
  }

  /** Also drops the period that has ended. */
  private static @Nullable Values valuesAt(long tick, Deque<DiffPeriod> periods) {
    if (!periods.isEmpty() && periods.getFirst().end() <= tick) {
      periods.removeFirst();
    }
    DiffPeriod first = periods.peekFirst();
    return first != null && first.start() <= tick ? first.values() : null;
  }

  private static long edgeAfter(long tick, Deque<DiffPeriod> periods) {
    DiffPeriod first = periods.peekFirst();
    if (first == null) {
      return VersionColumns.OPEN;
    }
    return first.start() > tick ? first.start() : first.end();
  }

  private void compare(long start, long end, Values was, Values is) {
    for (int column = 0; column < was.size(); column++) {
      if (!Objects.equals(was.get(column), is.get(column))) {
        add(new Difference(start, end, column, only(column, was), only(column, is), false));
      }
    }
  }

  private static Values only(int column, Values values) {
    return Values.of(new Object[values.size()]).with(column, values.get(column));
  }

  private void add(Difference next) {
    Integer at = latest.get(next.column());
    if (at != null && found.get(at).goesOnIn(next)) {
      long start = found.get(at).start();
      found.set(
          at, new Difference(start, next.end(), next.column(), next.before(), next.after(), false));
    } else {
      latest.put(next.column(), found.size());
      found.add(next);
    }
  }
}
