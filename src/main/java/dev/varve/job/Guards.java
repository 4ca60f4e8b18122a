package dev.varve.job;

import dev.varve.model.InvalidJobException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Limits that stop a load which looks like an accident. Null turns one off.
 *
 * @param maxClosed of the current members that a snapshot may close
 * @param maxChanged of those that a snapshot may change, or a load of changes change or close
 * @param maxRejected of the rows of a snapshot, or of a load's changes, that may be quarantined
 * @param maxDaysAhead how far in the future an observation may lie
 * @param maxAge how old the newest observation may be once all that was pending is loaded
 */
public record Guards(
    @Nullable Limit maxClosed,
    @Nullable Limit maxChanged,
    @Nullable Limit maxRejected,
    @Nullable Double maxDaysAhead,
    @Nullable Duration maxAge) {

  /** In a small table a few rows are a large share, and no sign of an accident. */
  public static final Guards DEFAULT =
      new Guards(new Limit(0.1, 10, 2), null, new Limit(0.1, 10, 10), 1.0, null);

  /**
   * A share that may not be exceeded.
   *
   * @param fewest a smaller number passes whatever its share
   * @param fewestIfHalf the same for a number that is half of all, or more
   */
  public record Limit(double share, long fewest, long fewestIfHalf) {

    public Limit {
      if (!(share >= 0 && share <= 1)) {
        throw new InvalidJobException("A guard takes a share from 0 to 1, not " + share + ".");
      }
    }

    /** A limit that a job sets, which holds for any number. */
    public static Limit of(double share) {
      return new Limit(share, 1, 1);
    }

    public boolean isExceededBy(long count, long all) {
      return count >= (2 * count >= all ? fewestIfHalf : fewest) && (double) count / all > share;
    }
  }

  public Guards {
    if (maxDaysAhead != null && !(maxDaysAhead >= 0)) {
      throw new InvalidJobException("guards.max_days_ahead cannot be " + maxDaysAhead + ".");
    }
    if (maxAge != null && maxAge.isNegative()) {
      throw new InvalidJobException("guards.max_age cannot be negative.");
    }
  }
}
