package dev.varve.plan;

import java.io.Serializable;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Members' value hashes by their key hashes, in two arrays that are cheap to broadcast.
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
  private final int[] slots;

  private HashIndex(long[] pairs) {
    this.pairs = pairs;
    this.slots = new int[size() + size() / 2 + 1];
  }

  /** Indexes key and value hashes, given in turns, unless a key hash occurs twice. */
  static Optional<HashIndex> of(long[] pairs) {
    HashIndex index = new HashIndex(pairs);
    if (index.size() > MOST_MEMBERS) {
      return Optional.empty();
    }
    for (int position = 0; position < index.size(); position++) {
      long key = index.key(position);
      int slot = index.probe(key);
      if (index.slots[slot] != 0) {
        return Optional.empty();
      }
      index.slots[slot] = mark(key) | (position + 1);
    }
    return Optional.of(index);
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
    return likely < size() && key(likely) == key ? likely : positionIn(probe(key));
  }

  /** The slot that holds a key hash, or the empty one where it would go. */
  private int probe(long key) {
    int slot = (int) (((key >>> 32) * slots.length) >>> 32);
    while (slots[slot] != 0
        && ((slots[slot] & ~POSITION_MASK) != mark(key) || key(positionIn(slot)) != key)) {
      slot = slot + 1 == slots.length ? 0 : slot + 1;
    }
    return slot;
  }

  private int positionIn(int slot) {
    return (slots[slot] & POSITION_MASK) - 1;
  }

  private static int mark(long key) {
    return (int) key & ~POSITION_MASK;
  }
}
