package dev.varve.internal.lookup;

import dev.varve.internal.schema.Validity;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Versions in one flat array, in order of member and start. A member is the two halves of a hash,
 * whose top bits lead to a slot of a few versions; a binary search does the rest.
 */
final class Index implements Serializable {

  /** The numbers that make up a version: the member's two, start, end and surrogate key. */
  private static final int WIDTH = 5;

  private static final long serialVersionUID = 1L;
  private static final int START = 2;
  private static final int END = 3;
  private static final int ID = 4;

  private final long[] versions;
  private final int slotBits;

  /** The first version of each slot, and last the number of versions. */
  private final int[] slots;

  /** Takes the numbers of whole versions, which may come in any order. */
  Index(long[] numbers) {
    long[][] sorted = new long[numbers.length / WIDTH][];
    Arrays.setAll(sorted, i -> Arrays.copyOfRange(numbers, i * WIDTH, (i + 1) * WIDTH));
    Arrays.parallelSort(sorted, Arrays::compare);
    versions = new long[sorted.length * WIDTH];
    slotBits = Integer.SIZE - Integer.numberOfLeadingZeros(sorted.length / 2 + 1);
    slots = new int[(1 << slotBits) + 1];
    for (int i = 0; i < sorted.length; i++) {
      System.arraycopy(sorted[i], 0, versions, i * WIDTH, WIDTH);
      slots[slot(sorted[i][0]) + 1]++;
    }
    Arrays.parallelPrefix(slots, Integer::sum);
  }

  /** The surrogate key of the member's version that covers the tick, if one does. */
  @Nullable Long find(long high, long low, long tick) {
    int slot = slot(high);
    int from = slots[slot];
    int to = slots[slot + 1];
    while (from < to) {
      int middle = (from + to) >>> 1;
      int order = compare(middle, high, low);
      if (order < 0 || (order == 0 && get(middle, END) <= tick)) {
        from = middle + 1;
      } else if (order > 0 || get(middle, START) > tick) {
        to = middle;
      } else {
        return get(middle, ID);
      }
    }
    return null;
  }

  /** The surrogate keys of versions that start before the one ahead of them has ended. */
  List<Long> overlaps() {
    return IntStream.range(1, versions.length / WIDTH)
        .filter(i -> compare(i - 1, get(i, 0), get(i, 1)) == 0)
        .filter(
            i -> Validity.overlap(get(i - 1, START), get(i - 1, END), get(i, START), get(i, END)))
        .mapToObj(i -> get(i, ID))
        .toList();
  }

  private int compare(int version, long high, long low) {
    int order = Long.compare(get(version, 0), high);
    return order != 0 ? order : Long.compare(get(version, 1), low);
  }

  private long get(int version, int field) {
    return versions[version * WIDTH + field];
  }

  /** Turning the sign bit over keeps the slots in the order of the hashes. */
  private int slot(long high) {
    return (int) ((high ^ Long.MIN_VALUE) >>> (Long.SIZE - slotBits));
  }
}
