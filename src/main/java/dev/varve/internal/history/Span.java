package dev.varve.internal.history;

import dev.varve.internal.schema.VersionColumns;
import dev.varve.job.Job.Deletes;
import java.util.ArrayList;
import java.util.List;

/**
 * A stretch of time that becomes one row.
 *
 * @param late whether the values come from an observation older than the member's newest
 * @param deleted whether the row marks a delete
 */
record Span(long start, long end, Values values, boolean late, boolean deleted) {

  /** The rows that a member's stretches of presence call for, in this kind of table. */
  static List<Span> asRows(List<Span> spans, Rules rules) {
    if (spans.isEmpty()) {
      return spans;
    }
    if (rules.versioned()) {
      return rules.deletes() == Deletes.MARK ? withMarkers(spans) : spans;
    }
    Span all = spans.stream().reduce(Span::joinedWith).orElseThrow();
    boolean marked = rules.deletes() == Deletes.MARK && all.end != VersionColumns.OPEN;
    return List.of(
        marked ? new Span(all.start, VersionColumns.OPEN, all.values, false, true) : all);
  }

  private static List<Span> withMarkers(List<Span> spans) {
    List<Span> marked = new ArrayList<>();
    for (int i = 0; i < spans.size(); i++) {
      Span span = spans.get(i);
      long next = i + 1 < spans.size() ? spans.get(i + 1).start : VersionColumns.OPEN;
      marked.add(span);
      if (span.end != next) {
        marked.add(new Span(span.end, next, span.values, false, true));
      }
    }
    return marked;
  }

  Span with(Values other) {
    return new Span(start, end, other, late, deleted);
  }

  /** One span from this one's start to the end of a later one. */
  Span joinedWith(Span later) {
    // The newer values win, except that a late observation never alters stored ones.
    boolean keepMine = later.late && !late;
    Values winner = keepMine ? values : later.values;
    Values other = keepMine ? later.values : values;
    return new Span(start, later.end, winner.filledFrom(other), late && later.late, false);
  }
}
