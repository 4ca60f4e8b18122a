package dev.varve.internal.history;

import dev.varve.job.Job.Deletes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives a member's resulting versions the stored rows that they continue, so that the surrogate
 * keys which facts hold survive.
 */
final class Claims {

  private final Rules rules;
  private final @Nullable MemberValues member;
  private final List<Version> frozen;
  private final List<Version> candidates;
  private final @Nullable Placeholder placeholder;
  private final boolean removed;
  private final Set<Version> taken = Collections.newSetFromMap(new IdentityHashMap<>());

  /**
   * Takes the stored rows oldest first.
   *
   * @param removed whether the member was removed in this load, so that a return is a new one
   */
  Claims(
      Rules rules,
      @Nullable MemberValues member,
      List<Version> stored,
      @Nullable Placeholder placeholder,
      boolean removed) {
    this.rules = rules;
    this.member = member;
    this.frozen = frozen(stored, rules);
    long from = frozenUntil(frozen);
    this.candidates =
        stored.stream().filter(row -> row.withdrawn() || row.start() >= from).toList();
    this.placeholder = placeholder;
    this.removed = removed;
  }

  /** The versions from when the job still kept history. They keep their times. */
  static List<Version> frozen(List<Version> stored, Rules rules) {
    if (rules.versioned()) {
      return List.of();
    }
    List<Version> live =
        stored.stream().filter(row -> !row.withdrawn() && !row.inferred()).toList();
    return live.subList(0, Math.max(0, live.size() - 1));
  }

  static long frozenUntil(List<Version> frozen) {
    return frozen.isEmpty() ? Long.MIN_VALUE : frozen.get(frozen.size() - 1).end();
  }

  /** Takes the stretches in which the member is present, oldest first. */
  List<Revision> settle(List<Span> presence) {
    List<Span> spans = Span.asRows(presence, rules);
    @Nullable Version[] claimed = claim(spans);
    @Nullable Values companions =
        member == null || spans.isEmpty()
            ? null
            : member.companions(spans.get(spans.size() - 1).values());

    List<Revision> rows = new ArrayList<>();
    for (Version row : frozen) {
      rows.add(new Revision(row, kept(row, companions)));
    }
    for (int i = 0; companions != null && i < spans.size(); i++) {
      rows.add(new Revision(claimed[i], version(spans, i, claimed[i], companions)));
    }
    if (placeholder != null && spans.isEmpty()) {
      rows.add(new Revision(placeholder.row(), placeholder.blank(rules)));
      taken.add(placeholder.row());
    }
    for (Version row : candidates) {
      if (!taken.contains(row)) {
        rows.add(new Revision(row, leftOver(row, companions)));
      }
    }
    return rows;
  }

  /** For each span, the row with the same start, else the earliest overlapping one like it. */
  private @Nullable Version[] claim(List<Span> spans) {
    @Nullable Version[] claimed = new Version[spans.size()];
    if (spans.isEmpty() || removed) {
      return claimed;
    }
    Map<Long, Version> byStart = new HashMap<>();
    for (Version row : candidates) {
      if (row.inferred() || (!rules.versioned() && (claimed[0] == null || !row.withdrawn()))) {
        claimed[0] = row; // a placeholder, or the member's only row
      } else if (rules.versioned()) {
        byStart.merge(row.start(), row, (first, second) -> first.withdrawn() ? second : first);
      }
    }
    for (int i = 0; i < claimed.length; i++) {
      if (claimed[i] == null) {
        claimed[i] = byStart.get(spans.get(i).start());
      }
      taken.add(claimed[i]);
    }
    Unclaimed unclaimed =
        new Unclaimed(
            rules,
            candidates.stream().filter(row -> !row.withdrawn() && !taken.contains(row)).toList());
    for (int i = 0; i < claimed.length; i++) {
      if (claimed[i] == null) {
        claimed[i] = unclaimed.takeLike(spans.get(i));
        taken.add(claimed[i]);
      }
    }
    if (claimed[0] == null && placeholder != null && taken.add(placeholder.row())) {
      claimed[0] = placeholder.row(); // as if one load had emptied it, and the next filled it in
    }
    return claimed;
  }

  private Version version(List<Span> spans, int i, @Nullable Version claimed, Values companions) {
    Span span = spans.get(i);
    long previousEnd =
        i > 0 && !spans.get(i - 1).deleted()
            ? spans.get(i - 1).end()
            : i == 0 ? frozenUntil(frozen) : Long.MIN_VALUE;
    long firstStart = placeholder == null ? rules.firstStart() : placeholder.start();
    int number = frozen.size() + i + 1;
    return new Version(
        claimed == null ? Version.NEW : claimed.id(),
        span.start(),
        number == 1 ? Math.min(span.start(), firstStart) : span.start(),
        span.end(),
        overwritten(span.values()),
        companions,
        rules.numbered() ? number : null,
        rules.withOperation() ? (previousEnd == span.start() ? "update" : "insert") : null,
        span.deleted(),
        false);
  }

  /** What becomes of a row that no version claims. */
  private @Nullable Version leftOver(Version row, @Nullable Values companions) {
    if (row.withdrawn()) {
      return kept(row, companions);
    }
    return rules.deletes() == Deletes.REMOVE ? null : kept(row.withdraw(), companions);
  }

  private Version kept(Version row, @Nullable Values companions) {
    return row.with(overwritten(row.values()), companions == null ? row.companions() : companions);
  }

  private Values overwritten(Values values) {
    return member == null ? values : member.overwrite(values);
  }
}
