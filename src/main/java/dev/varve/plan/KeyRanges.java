package dev.varve.plan;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.monotonically_increasing_id;

import java.util.SortedMap;
import org.apache.spark.sql.Column;

/** Consecutive surrogate keys without a global sort: each partition numbers its own range. */
final class KeyRanges {

  /** The low bits of a monotonically increasing id count the rows of its partition. */
  private static final long PLACE_MASK = (1L << 33) - 1;

  private KeyRanges() {}

  /** A row's place in its partition, from 1. */
  static Column place() {
    return monotonically_increasing_id().bitwiseAND(PLACE_MASK).plus(1);
  }

  /**
   * The key of a partition's new row.
   *
   * @param inserts how many new rows each partition has
   * @param place the row's place among its partition's new rows, from 1
   */
  static Column key(
      long highestKey, SortedMap<Integer, Long> inserts, Column partition, Column place) {
    long[] bases = new long[inserts.isEmpty() ? 1 : inserts.lastKey() + 1];
    long base = highestKey;
    for (int i = 0; i < bases.length; i++) {
      bases[i] = base;
      base = Math.addExact(base, inserts.getOrDefault(i, 0L));
    }
    return lit(bases).apply(partition).plus(place);
  }
}
