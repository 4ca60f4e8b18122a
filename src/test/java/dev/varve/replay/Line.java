package dev.varve.replay;

import dev.varve.replay.Arrivals.State;
import java.time.Instant;

/** A row of a dimension without its surrogate key. Its end is exclusive, and null if open. */
public record Line(
    int member,
    Instant start,
    Instant end,
    State state,
    String currentTier,
    Integer number,
    String began,
    boolean deleted) {

  public boolean withdrawn() {
    return start.equals(end);
  }

  /** Whether this overlaps an earlier row of its member that had the same versioned values. */
  boolean continues(Line earlier) {
    return member == earlier.member
        && !earlier.withdrawn()
        && deleted == earlier.deleted
        && withoutEmail().state.equals(earlier.withoutEmail().state)
        && (end == null || earlier.start.isBefore(end))
        && (earlier.end == null || start.isBefore(earlier.end));
  }

  /** The same without the role 1 value, which is defined only while the member is present. */
  Line withoutEmail() {
    State rest = new State(state.colour(), state.tier(), null);
    return new Line(member, start, end, rest, currentTier, number, began, deleted);
  }
}
