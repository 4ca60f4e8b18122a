package dev.varve.internal.plan.compare;

import java.io.Serializable;
import java.util.Arrays;

/** A set of key hashes, made to be asked millions of times for those that it does not have. */
final class KeySet implements Serializable {

  private static final int MOST_BITS = 22;

  private static final long serialVersionUID = 1L;

  private final long[] sorted;

  /** By the leading bits of a hash, where the hashes with those bits start. Most have none. */
  private final int[] starts;

  private final int shift;

  KeySet(long[] hashes) {
    sorted = Arrays.stream(hashes).sorted().toArray();
    shift = Math.max(Long.numberOfLeadingZeros(2L * sorted.length + 1), Long.SIZE - MOST_BITS);
    starts = new int[(1 << (Long.SIZE - shift)) + 1];
    for (long hash : sorted) {
      starts[bucket(hash) + 1]++;
    }
    Arrays.parallelPrefix(starts, Integer::sum);
  }

  boolean isEmpty() {
    return sorted.length == 0;
  }

  boolean contains(long hash) {
    int bucket = bucket(hash);
    return Arrays.binarySearch(sorted, starts[bucket], starts[bucket + 1], hash) >= 0;
  }

  private int bucket(long hash) {
    return (int) ((hash - Long.MIN_VALUE) >>> shift);
  }
}
