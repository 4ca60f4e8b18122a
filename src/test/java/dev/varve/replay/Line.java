package dev.varve.replay;

import java.time.Instant;

/** A row of a dimension without its surrogate key. Its end is exclusive, and null if open. */
public record Line(
    int member,
    Instant start,
    Instant end,
    State state,
    String currentTier,
    String previousBranch,
    Integer number,
    String began,
    boolean deleted,
    boolean inferred) {

  /** Where a placeholder starts, and a first version under {@link Setup#sentinels}. */
  static final Instant LONG_AGO = Instant.parse("1900-01-01T00:00:00Z");

  static Line placeholder(int member) {
    return new Line(member, LONG_AGO, null, State.BLANK, null, null, 1, "insert", false, true);
  }

  public boolean withdrawn() {
    return start.equals(end);
  }

  boolean current() {
    return end == null && !deleted && !inferred;
  }

  boolean startsEarly() {
    return start.equals(LONG_AGO);
  }

  /** Whether this overlaps an earlier row of its member that had the same versioned values. */
  boolean continues(Line earlier) {
    return member == earlier.member
        && !earlier.withdrawn()
        && deleted == earlier.deleted
        && State.alike(state, earlier.state)
        && (end == null || earlier.start.isBefore(end))
        && (earlier.end == null || start.isBefore(earlier.end));
  }
}
