package dev.varve.plan;

import java.io.Serializable;

/** Members' value hashes by their key hashes, in one array that is cheap to broadcast. */
final class HashIndex implements Serializable {

  static final int ABSENT = -1;

  private static final long serialVersionUID = 1L;

  /** Key and value hashes in turns, so that a look-up touches one cache line. Key 0 is a gap. */
  private final long[] entries;

  private final int slots;

  HashIndex(long members) {
    slots = Math.toIntExact(members + members / 4 + 1);
    entries = new long[2 * slots];
  }

  /** Adds a member, unless its key hash is taken or cannot be told from a gap. */
  boolean add(long key, long value) {
    int slot = probe(key);
    if (key == 0 || taken(slot)) {
      return false;
    }
    entries[2 * slot] = key;
    entries[2 * slot + 1] = value;
    return true;
  }

  /** The slot of a key hash, or {@link #ABSENT}. */
  int find(long key) {
    int slot = probe(key);
    return taken(slot) ? slot : ABSENT;
  }

  long value(int slot) {
    return entries[2 * slot + 1];
  }

  private boolean taken(int slot) {
    return entries[2 * slot] != 0;
  }

  private int probe(long key) {
    int slot = (int) (((key >>> 32) * slots) >>> 32);
    while (taken(slot) && entries[2 * slot] != key) {
      slot = slot + 1 == slots ? 0 : slot + 1;
    }
    return slot;
  }
}
