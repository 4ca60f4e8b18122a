package dev.varve.plan;

/** What can be wrong with single rows or members, in the order in which it is reported. */
enum Fault {
  BROKEN_HISTORY,
  BAD_ROW,
  DUPLICATE,
  FUTURE,
  FIXED_CHANGED,
  STATIC_CHANGED,
  /** No fault in itself, but the guard on closes names these members. */
  CLOSED,
  /** Likewise for the guard on changes. */
  CHANGED
}
