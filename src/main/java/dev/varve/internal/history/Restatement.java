package dev.varve.internal.history;

import dev.varve.internal.schema.VersionColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One member's whole history, replaced by the ranges that a source gives for it. As with late data,
 * {@link Claims} decides which surrogate keys go on.
 */
public final class Restatement {

  /** The ticks in which a member had some values, up to but not including the end. */
  public record Tenure(long start, long end, Values values) {}

  private final Rules rules;
  private final List<Version> stored;

  /** The stored rows that show the member's history, by their starts. */
  private final NavigableMap<Long, Version> live = new TreeMap<>();

  private final List<Revision> rows;
  private final Effect effect = new Effect();

  /**
   * Takes ranges that are in order, and neither overlap nor are empty.
   *
   * @param keepsApart whether stored neighbours stay so even if equal, as erased ones only seem
   */
  public Restatement(
      Debuts debuts, List<Version> versions, Past past, List<Tenure> ranges, boolean keepsApart) {
    rules = debuts.rules();
    stored =
        versions.stream()
            .sorted(Comparator.comparingLong(Version::start))
            .map(row -> row.with(unspoken(row.values(), debuts), row.companions()))
            .toList();
    stored.stream()
        .filter(row -> !row.withdrawn() && !row.inferred())
        .forEach(row -> live.put(row.start(), row));
    MemberValues member = memberValues(ranges);
    boolean gone = ranges.isEmpty() || ranges.get(ranges.size() - 1).end() != VersionColumns.OPEN;
    boolean removed = gone && rules.removes();
    List<Version> frozen = Claims.frozen(stored, rules);
    List<Span> spans =
        member == null || removed
            ? List.of()
            : spans(rules.endsMembers() ? ranges : unending(ranges), member, frozen, keepsApart);
    Placeholder placeholder =
        frozen.isEmpty() && !(removed && !ranges.isEmpty())
            ? Placeholder.among(stored, rules, past)
            : null;
    rows = new Claims(rules, member, stored, placeholder, removed).settle(spans);
    noteChangedColumns();
    effect.note(outcome(gone), 0);
  }

  /** A null in a column that came later may be no value, and so contradicts none. */
  private static Values unspoken(Values values, Debuts debuts) {
    Values result = values;
    for (Debut debut : debuts.latecomers()) {
      if (values.get(debut.column()) == null) {
        result = result.withUnknown(debut.column(), debut.field());
      }
    }
    return result;
  }

  /** Roles without versions take the ranges as observations, one after the other. */
  private @Nullable MemberValues memberValues(List<Tenure> ranges) {
    if (live.isEmpty() && ranges.isEmpty()) {
      return null;
    }
    Version last = live.isEmpty() ? null : live.lastEntry().getValue();
    MemberValues member =
        last == null
            ? MemberValues.first(rules, ranges.get(0).values())
            : new MemberValues(rules, last.values(), last.companions());
    ranges.forEach(range -> member.observe(range.values(), false, effect));
    return member;
  }

  /** In a table whose members never end, each range lasts until the next, and none is cancelled. */
  private List<Tenure> unending(List<Tenure> given) {
    List<Tenure> ranges = new ArrayList<>();
    if (given.isEmpty()) {
      live.values().forEach(row -> ranges.add(new Tenure(row.start(), row.end(), row.values())));
    } else if (!rules.versioned() && !live.isEmpty()) {
      ranges.add(
          new Tenure(live.lastKey(), VersionColumns.OPEN, given.get(given.size() - 1).values()));
    } else {
      for (int i = 0; i < given.size(); i++) {
        long end = i + 1 < given.size() ? given.get(i + 1).start() : VersionColumns.OPEN;
        ranges.add(new Tenure(given.get(i).start(), end, given.get(i).values()));
      }
    }
    return ranges;
  }

  private List<Span> spans(
      List<Tenure> ranges, MemberValues member, List<Version> frozen, boolean keepsApart) {
    List<Span> spans = new ArrayList<>();
    for (Tenure range : ranges) {
      long start = Math.max(range.start(), Claims.frozenUntil(frozen));
      Span span = new Span(start, range.end(), member.inNewVersion(range.values()), false, false);
      Span previous = spans.isEmpty() ? null : spans.get(spans.size() - 1);
      if (previous != null
          && previous.end() == start
          && rules.oneVersion(previous.values(), span.values())
          && !(keepsApart && live.containsKey(start))) {
        spans.set(spans.size() - 1, previous.joinedWith(span));
      } else if (start < range.end()) {
        spans.add(span);
      }
    }
    return spans;
  }

  /** Sets each version beside the stored one that held at its start. */
  private void noteChangedColumns() {
    effect.changed.clear();
    for (Revision row : rows) {
      Version after = row.after();
      Map.Entry<Long, Version> before =
          after == null || after.withdrawn() ? null : live.floorEntry(after.start());
      for (int column = 0;
          after != null && before != null && column < after.values().size();
          column++) {
        if (!Objects.equals(before.getValue().values().get(column), after.values().get(column))) {
          effect.changed.set(column);
        }
      }
    }
  }

  private Outcome outcome(boolean gone) {
    boolean wasCurrent = !live.isEmpty() && live.lastEntry().getValue().current();
    boolean isCurrent = rows.stream().anyMatch(it -> it.after() != null && it.after().current());
    if (rows.stream().noneMatch(Revision::changesRow)) {
      return gone && isCurrent ? Outcome.MISSING : Outcome.UNCHANGED;
    }
    if (live.isEmpty()) {
      return Outcome.ADDED;
    }
    if (wasCurrent != isCurrent) {
      return isCurrent ? Outcome.RETURNED : Outcome.CLOSED;
    }
    return rows.stream().anyMatch(this::altersVersion) ? Outcome.CHANGED : Outcome.OVERWRITTEN;
  }

  private boolean altersVersion(Revision row) {
    return rules.versioned()
        && (row.before() == null
            || row.after() == null
            || row.retimed()
            || !rules.oneVersion(row.before().values(), row.after().values()));
  }

  /** Every row that the member had or now has: its history in order, and then the others. */
  public List<Revision> rows() {
    return rows;
  }

  public Effect effect() {
    return effect;
  }

  /**
   * The tick from which facts may now belong to another row, if it is in the member's past.
   *
   * @param settled the tick up to which earlier loads have spoken
   */
  public OptionalLong movedFrom(long settled) {
    if (stored.isEmpty()) {
      return OptionalLong.empty();
    }
    Version last = live.isEmpty() ? null : live.lastEntry().getValue();
    long newest =
        last == null
            ? settled
            : Math.max(settled, last.end() == VersionColumns.OPEN ? last.start() : last.end());
    return rows.stream()
        .filter(it -> rules.versioned() || it.comesOrGoes())
        .mapToLong(Revision::retimedFrom)
        .filter(tick -> tick <= newest)
        .min();
  }

  /** Whether a version has been withdrawn. */
  public boolean withdraws() {
    return rows.stream()
        .anyMatch(
            it ->
                it.before() != null
                    && it.after() != null
                    && !it.before().withdrawn()
                    && it.after().withdrawn());
  }

  /** Whether the history now begins only after its first version had ended. */
  public boolean losesBeginning() {
    Version first = rows.isEmpty() ? null : rows.get(0).after();
    return !live.isEmpty()
        && first != null
        && rules.versioned()
        && (first.withdrawn() || first.start() >= live.firstEntry().getValue().end());
  }
}
