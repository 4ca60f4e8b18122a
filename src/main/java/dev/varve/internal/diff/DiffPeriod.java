package dev.varve.internal.diff;

import dev.varve.internal.history.Values;

/**
 * What one side says of a member from one tick up to another.
 *
 * @param backdated whether it starts at the layout's {@code first_start}, and its true start is
 *     lost
 */
record DiffPeriod(long start, long end, Values values, boolean backdated) {
  /** Stands for a start that is null. */
  static final long NO_START = Long.MIN_VALUE;

  /** A start that nobody knows cannot disagree with the other side's first. */
  DiffPeriod startingLike(DiffPeriod other) {
    return backdated && start < other.start && other.start < end
        ? new DiffPeriod(other.start, end, values, true)
        : this;
  }
}
