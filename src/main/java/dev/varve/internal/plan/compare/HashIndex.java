package dev.varve.internal.plan.compare;

import java.io.Serializable;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Members' value hashes by their key hashes, in one array that is cheap to broadcast.
 *
 * <p>A look-up in a table this large misses every processor cache. But exports tend to keep their
 * order from day to day, so the members stay in their stored order and the next one is tried first.
 */
final class HashIndex implements Serializable {

  static final int ABSENT = -1;

  /** The low bits of a slot hold a position plus one; the others a few bits of the key hash. */
  private static final int POSITION_MASK = (1 << 26) - 1;

  static final int MOST_MEMBERS = POSITION_MASK;

  private static final long serialVersionUID = 1L;

  private final long[] pairs;

  /** Empty if the members cannot be indexed. Each process makes its own, which beats sending it. */
  private transient volatile int @Nullable [] slots;

  /** Takes key and value hashes in turns. */
  HashIndex(long[] pairs) {
    this.pairs = pairs;
  }

  /** Whether members can be found: not if they are too many, or a key hash occurs twice. */
  boolean isUsable() {
    return slots().length > 0;
  }

  private int[] slots() {
    int[] made = slots;
    return made != null ? made : makeSlots();
  }

  private synchronized int[] makeSlots() {
    int[] made = slots;
    if (made == null) {
      made = size() > MOST_MEMBERS ? new int[0] : filled(new int[size() + size() / 2 + 1]);
      slots = made;
    }
    return made;
  }

  private int[] filled(int[] slots) {
    for (int position = 0; position < size(); position++) {
      int slot = probe(slots, key(position));
      if (slots[slot] != 0) {
        return new int[0];
      }
      slots[slot] = mark(key(position)) | (position + 1);
    }
    return slots;
  }

  int size() {
    return pairs.length / 2;
  }

  /** The key hashes at all other positions. */
  LongStream keysExcept(RoaringBitmap positions) {
    return IntStream.of(RoaringBitmap.flip(positions, 0L, size()).toArray()).mapToLong(this::key);
  }

  private long key(int position) {
    return pairs[2 * position];
  }

  long value(int position) {
    return pairs[2 * position + 1];
  }

  /** The position of a key hash, or {@link #ABSENT}. */
  int find(long key, int likely) {
    return likely < size() && key(likely) == key
        ? likely
        : positionIn(slots()[probe(slots(), key)]);
  }

  /** The slot that holds a key hash, or the empty one where it would go. */
  private int probe(int[] slots, long key) {
    int slot = (int) (((key >>> 32) * slots.length) >>> 32);
    while (slots[slot] != 0
        && ((slots[slot] & ~POSITION_MASK) != mark(key) || key(positionIn(slots[slot])) != key)) {
      slot = slot + 1 == slots.length ? 0 : slot + 1;
    }
    return slot;
  }

  private static int positionIn(int slot) {
    return (slot & POSITION_MASK) - 1;
  }

  private static int mark(long key) {
    return (int) key & ~POSITION_MASK;
  }
}
