package dev.varve.internal.schema;

import java.io.Serializable;
import java.time.LocalDate;

/**
 * Reads the ends that other tools write. Many end a version one step of their clock early, as at
 * 23:59:59 or 23:59:59.997, and mean no gap by it. Varve's own ends are exact.
 */
public record LooseEnds(Grain grain) implements Serializable {

  static final long SECOND = 1_000_000;

  /** The longest step of a clock that is finer than seconds. */
  static final long FINE_STEP = SECOND / 100;

  /** The most ticks by which an end can move. */
  public long reach() {
    return grain.days() ? 0 : SECOND;
  }

  /**
   * The end that a row means. All are ticks, with exclusive ends and the highest tick for "never".
   *
   * @param next the start of the member's next version
   */
  public long meant(long start, long end, long next) {
    if (grain.days() || end <= start || next <= end) {
      return end;
    }
    // An inclusive end has gained a tick on becoming exclusive.
    if (next <= end + FINE_STEP || next == end + SECOND || next == end + SECOND - 1) {
      return next;
    }
    // Where versions also start in a day's last second, that is just the time of the loads.
    return endsDay(end) && !endsDay(start) ? Math.min(midnightAfter(end), next) : end;
  }

  private boolean endsDay(long tick) {
    return midnightAfter(tick) - tick <= SECOND;
  }

  private long midnightAfter(long tick) {
    LocalDate day = LocalDate.ofInstant(grain.start(tick), grain.zone());
    return grain.tick(day.plusDays(1).atStartOfDay());
  }
}
