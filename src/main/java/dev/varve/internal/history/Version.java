package dev.varve.internal.history;

import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One row of the table. The components are those of {@link VersionColumns}. */
public record Version(
    long id,
    long start,
    long shownStart,
    long end,
    Values values,
    Values companions,
    @Nullable Integer number,
    @Nullable String operation,
    boolean deleted,
    boolean inferred) {

  /** The id of a row that is yet to be given its surrogate key. */
  public static final long NEW = Long.MIN_VALUE;

  public boolean withdrawn() {
    return !Validity.isLive(start, end);
  }

  /** Whether this is the row of a member that is present now. */
  public boolean current() {
    return Validity.isCurrent(end, deleted, inferred);
  }

  public boolean overlaps(Version other) {
    return Validity.overlap(start, end, other.start, other.end);
  }

  /** Whether any two of a member's rows hold at one time. No rule of history is defined then. */
  public static boolean anyOverlap(List<Version> rows) {
    List<Version> live =
        rows.stream()
            .filter(row -> !row.withdrawn())
            .sorted(Comparator.comparingLong(Version::start))
            .toList();
    return IntStream.range(1, live.size()).anyMatch(i -> live.get(i - 1).overlaps(live.get(i)));
  }

  /** The same row with another end. */
  public Version until(long end) {
    return new Version(
        id, start, shownStart, end, values, companions, number, operation, deleted, inferred);
  }

  /** The same row with other attributes. */
  Version with(Values values, Values companions) {
    return new Version(
        id, start, shownStart, end, values, companions, number, operation, deleted, inferred);
  }

  /** The same row with an empty interval, and no place among its member's versions. */
  Version withdraw() {
    return new Version(
        id, start, start, start, values, companions, null, operation, deleted, false);
  }

  /** Whether a fact's time picks this row exactly when it picks {@code other}. */
  boolean coversSameTimeAs(Version other) {
    return shownStart == other.shownStart && end == other.end;
  }

  /** Whether writing {@code other} over this row would change nothing. */
  public boolean storedAs(Version other) {
    return coversSameTimeAs(other)
        && start == other.start
        && deleted == other.deleted
        && inferred == other.inferred
        && Objects.equals(number, other.number)
        && Objects.equals(operation, other.operation)
        && values.storedAs(other.values)
        && companions.storedAs(other.companions);
  }
}
