package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.udf;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.SharedValue;
import java.util.Arrays;
import java.util.BitSet;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/**
 * Finds the members whose sums are not zero, without bringing their rows together. Each member adds
 * to two of a fixed number of counters. Balanced members leave no trace there, so a member is
 * suspect only if both its counters are off. The more are unbalanced, the more others seem so too.
 */
final class Imbalance {
  private static final long ROWS_PER_COUNTER = 2;
  private static final long FEWEST_COUNTERS = 1 << 16;
  private static final long MOST_COUNTERS = 1 << 23;

  private Imbalance() {}

  /**
   * True of the member in every row whose member is unbalanced, and in few others.
   *
   * @param terms three longs: a member's hash, what to add for it, and what to take away
   * @param rows about how many there are to tell apart
   */
  static Column test(Dataset<Row> terms, long rows, Column member, LoadCache cache) {
    int size = (int) Math.max(FEWEST_COUNTERS, Math.min(rows / ROWS_PER_COUNTER, MOST_COUNTERS));
    long[] counters =
        KeyFilter.merge(
            InternalRows.foldLongs(terms, cells -> count(cells, size)), Imbalance::plus);
    BitSet off = new BitSet(size);
    IntStream.range(0, size).filter(i -> counters[i] != 0).forEach(off::set);
    SharedValue<BitSet> shared = cache.broadcast(off);
    UDF1<Long, Boolean> suspect =
        hash -> shared.get().get(slot(hash, size)) && shared.get().get(slot(hash >> 32, size));
    return udf(suspect, DataTypes.BooleanType).apply(member);
  }

  /** Sums wrap around, which keeps all 64 bits of each term. */
  private static long[] count(PrimitiveIterator.OfLong cells, int size) {
    long[] counters = new long[size];
    while (cells.hasNext()) {
      long hash = cells.nextLong();
      long added = cells.nextLong();
      long term = added - cells.nextLong();
      counters[slot(hash, size)] += term;
      counters[slot(hash >> 32, size)] += term;
    }
    return counters;
  }

  private static long[] plus(long[] counters, long[] others) {
    Arrays.setAll(counters, i -> counters[i] + others[i]);
    return counters;
  }

  /** By the low 32 bits. */
  private static int slot(long hash, int size) {
    return (int) ((Integer.toUnsignedLong((int) hash) * size) >>> 32);
  }
}
