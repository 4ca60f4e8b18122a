package dev.varve.plan.history;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A member's key, or its attributes at one time, by position. Cells are compared by equals. */
public final class Values {

  /** Stands where a column was not observed. It is stored as null, but contradicts no value. */
  private static final Object UNKNOWN = new Object();

  private final @Nullable Object[] cells;

  private Values(@Nullable Object[] cells) {
    this.cells = cells;
  }

  public static Values of(@Nullable Object... cells) {
    return new Values(cells.clone());
  }

  static Values nulls(int size) {
    return new Values(new Object[size]);
  }

  public int size() {
    return cells.length;
  }

  /** The value as it is stored. */
  public @Nullable Object get(int column) {
    return known(column) ? cells[column] : null;
  }

  public boolean known(int column) {
    return cells[column] != UNKNOWN;
  }

  boolean allKnown() {
    return !Arrays.asList(cells).contains(UNKNOWN);
  }

  public Values with(int column, @Nullable Object value) {
    if (cells[column] == value) {
      return this;
    }
    @Nullable Object[] copy = cells.clone();
    copy[column] = value;
    return new Values(copy);
  }

  public Values withUnknown(int column) {
    return with(column, UNKNOWN);
  }

  /** These values, with one column as it is in {@code other}. */
  Values withFrom(int column, Values other) {
    return with(column, other.cells[column]);
  }

  /** Whether both know the column, and disagree on it. */
  boolean contradicts(Values other, int column) {
    return known(column) && other.known(column) && !Objects.equals(get(column), other.get(column));
  }

  /** Whether storing {@code other} would change nothing. */
  public boolean storedAs(Values other) {
    for (int column = 0; column < cells.length; column++) {
      if (!Objects.equals(get(column), other.get(column))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return Arrays.toString(cells);
  }
}
