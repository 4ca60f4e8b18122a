package dev.varve.internal.history;

import java.util.Arrays;
import java.util.List;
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
    return Arrays.stream(cells)
        .noneMatch(it -> it == UNKNOWN || (it instanceof Partial cell && !cell.isWhole()));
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
    if (cells[column] instanceof Partial mine && other.cells[column] instanceof Partial theirs) {
      return mine.contradicts(theirs);
    }
    return known(column) && other.known(column) && !Objects.equals(get(column), other.get(column));
  }

  /** Whether {@code other} says all that these values do of a column, and more. */
  boolean filledBy(Values other, int column) {
    if (cells[column] instanceof Partial mine && other.cells[column] instanceof Partial theirs) {
      return mine.filledBy(theirs);
    }
    return !known(column) && other.known(column);
  }

  /** When the fields that a column has gained first appeared. */
  List<Long> fieldDebuts(int column) {
    return cells[column] instanceof Partial cell ? cell.debuts() : List.of();
  }

  /** These values without the fields of a column that first appeared at a tick. */
  Values before(int column, long debut) {
    return cells[column] instanceof Partial cell ? with(column, cell.before(debut)) : this;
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
