package dev.varve.internal.plan;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.apache.spark.sql.functions.raise_error;
import static org.apache.spark.sql.functions.when;

import java.util.SortedMap;
import org.apache.spark.sql.Column;

/** Consecutive surrogate keys without a global sort: each partition numbers its own range. */
final class KeyRanges {

  /** The low bits of a monotonically increasing id count the rows of its partition. */
  private static final long PLACE_MASK = (1L << 33) - 1;

  private KeyRanges() {}

  /** A row's place in its partition, from 1. It counts each time it is used, so select it once. */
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
    long[] bounds = new long[inserts.isEmpty() ? 2 : inserts.lastKey() + 2];
    bounds[0] = highestKey;
    for (int i = 1; i < bounds.length; i++) {
      bounds[i] = Math.addExact(bounds[i - 1], inserts.getOrDefault(i - 1, 0L));
    }
    Column key = lit(bounds).apply(partition).plus(place);
    return when(key.leq(lit(bounds).apply(partition.plus(1))), key)
        .otherwise(
            raise_error(lit("The source gave other rows when it was read again. Run again.")));
  }
}
