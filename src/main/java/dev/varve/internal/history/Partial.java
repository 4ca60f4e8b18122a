package dev.varve.internal.history;

import java.util.List;

/**
 * A cell of a column whose structs have gained fields. A field that was not observed is stored as
 * null, but contradicts no value, just as a column that was not observed.
 */
public interface Partial {

  /** Whether every field was observed. */
  boolean isWhole();

  /** Whether the cells differ in what both have observed. */
  boolean contradicts(Partial other);

  /** Whether {@code other} says all that this cell does, and more. */
  boolean filledBy(Partial other);

  /** The ticks at which earlier loads first saw the fields that the column has gained. */
  List<Long> debuts();

  /** This cell without the fields that first appeared at a tick. */
  Partial before(long debut);
}
