package dev.varve.internal.history;

import java.util.BitSet;

/**
 * The columns in which an observation differed from what was known.
 *
 * @param changed those that took the new value
 * @param held those of role 0 or fixed, which kept the old one
 */
public record Effect(BitSet changed, BitSet held) {

  public Effect() {
    this(new BitSet(), new BitSet());
  }
}
