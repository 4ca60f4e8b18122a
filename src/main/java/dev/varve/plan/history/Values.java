package dev.varve.plan.history;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.Iterator;

/** A member's attributes at one time, by position. */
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

  public static Values of(Row row) {
    @Nullable Object[] cells = new Object[row.length()];
    Arrays.setAll(cells, row::get);
    return new Values(cells);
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
    return IntStream.range(0, size()).allMatch(this::known);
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
    return known(column) && other.known(column) && !same(cells[column], other.cells[column]);
  }

  /** Whether storing {@code other} would change nothing. */
  public boolean storedAs(Values other) {
    for (int column = 0; column < cells.length; column++) {
      if (!same(get(column), other.get(column))) {
        return false;
      }
    }
    return true;
  }

  public @Nullable Object[] toArray() {
    @Nullable Object[] stored = new Object[cells.length];
    Arrays.setAll(stored, this::get);
    return stored;
  }

  /** Null-safe equality of two values of one Spark type. NaN is NaN, and a map has no order. */
  public static boolean same(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null || left == right) {
      return left == right;
    }
    return left instanceof String ? left.equals(right) : Objects.equals(plain(left), plain(right));
  }

  /** The value as an object whose {@code equals} goes by content. */
  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Double number) {
      return number + 0.0; // turns -0.0 into 0.0
    } else if (value instanceof Float number) {
      return number + 0.0f;
    } else if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    } else if (value instanceof Row row) {
      return IntStream.range(0, row.length()).mapToObj(i -> plain(row.get(i))).toList();
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
      for (Iterator<? extends Tuple2<?, ?>> it = map.iterator(); it.hasNext(); ) {
        Tuple2<?, ?> entry = it.next();
        entries.put(plain(entry._1()), plain(entry._2()));
      }
      return entries;
    } else if (value instanceof scala.collection.Seq<?> array) {
      return IntStream.range(0, array.length()).mapToObj(i -> plain(array.apply(i))).toList();
    }
    return value;
  }

  @Override
  public String toString() {
    return Arrays.toString(toArray());
  }
}
