package dev.varve.internal.plan.member;

import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Values;
import dev.varve.internal.schema.SourceBatch;
import java.time.Instant;
import java.util.BitSet;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * One row of a source, or what a snapshot or a truncate implies of a member that it has no row for.
 *
 * @param rank null if its time cannot be read
 * @param values null if it is bad, deletes or is absent
 * @param leftOut the columns that a change has no field for
 * @param until the end of a range, as its source gives it
 * @param ownTime that of a snapshot's row
 */
public record SourceRow(
    int extract,
    @Nullable Rank rank,
    @Nullable Values values,
    BitSet leftOut,
    @Nullable Instant until,
    @Nullable Instant ownTime,
    @Nullable String problem,
    @Nullable String raw,
    @Nullable String file,
    boolean implied) {

  private static final BitSet NOTHING = new BitSet();

  /** An absence from a snapshot, or a truncate. */
  static SourceRow implied(int extract, Rank rank, @Nullable String file) {
    return new SourceRow(extract, rank, null, NOTHING, null, null, null, null, file, true);
  }

  SourceRow with(Rank other) {
    return new SourceRow(
        extract, other, values, leftOut, until, ownTime, problem, raw, file, implied);
  }

  SourceRow with(Values other) {
    return new SourceRow(
        extract, rank, other, leftOut, until, ownTime, problem, raw, file, implied);
  }

  /** This row and another of its rank as one, unless they are at odds. */
  @Nullable SourceRow plus(SourceRow other) {
    Values more = other.values;
    if (values == null || more == null) {
      return values == null && more == null ? this : null;
    }
    BitSet unsent = (BitSet) leftOut.clone();
    unsent.or(other.leftOut);
    for (int column = 0; column < values.size(); column++) {
      if (values.contradicts(more, column)) {
        return null;
      }
      if ((values.known(column) && !leftOut.get(column))
          || (more.known(column) && !other.leftOut.get(column))) {
        unsent.clear(column);
      }
    }
    Instant since = ObjectUtils.min(ownTime, other.ownTime);
    return new SourceRow(
        extract,
        rank,
        values.filledFrom(more),
        unsent,
        until,
        since,
        problem,
        raw,
        file,
        implied && other.implied);
  }

  boolean isSnapshot() {
    return rank != null && rank.snapshot();
  }

  boolean isOtherReading() {
    return SourceBatch.OTHER_READING.equals(raw);
  }
}
