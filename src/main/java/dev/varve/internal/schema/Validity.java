package dev.varve.internal.schema;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import org.apache.spark.sql.Column;

/**
 * The ticks in which a version holds: from its start up to, but not including, its end. Each rule
 * about them stands here, as an expression for DataFrames and beside that for plain ticks.
 */
public record Validity(Column start, Column end) {

  /** Of {@link VersionColumns}, from the true start. */
  public static Validity stored() {
    return new Validity(col(VersionColumns.START), col(VersionColumns.END));
  }

  /** The same from the start that the table shows. */
  public static Validity shown() {
    return new Validity(col(VersionColumns.SHOWN_START), col(VersionColumns.END));
  }

  /** Whether it holds at any time. A withdrawn row does not. */
  public Column isLive() {
    return start.lt(end);
  }

  public static boolean isLive(long start, long end) {
    return start < end;
  }

  public Column covers(Column tick) {
    return start.leq(tick).and(tick.lt(end));
  }

  /** Whether two live versions hold at one time. */
  public Column overlaps(Validity other) {
    return start.lt(other.end).and(other.start.lt(end));
  }

  public static boolean overlap(long start, long end, long otherStart, long otherEnd) {
    return start < otherEnd && otherStart < end;
  }

  /** Whether this is the version of a member that is present now. */
  public Column isCurrent(Column deleted, Column inferred) {
    return end.equalTo(VersionColumns.OPEN).and(showsMember(deleted, inferred));
  }

  public static boolean isCurrent(long end, boolean deleted, boolean inferred) {
    return end == VersionColumns.OPEN && showsMember(deleted, inferred);
  }

  /** Whether a version says that its member was there, unlike a delete marker or a placeholder. */
  public static Column showsMember(Column deleted, Column inferred) {
    return not(deleted.or(inferred));
  }

  public static boolean showsMember(boolean deleted, boolean inferred) {
    return !deleted && !inferred;
  }
}
