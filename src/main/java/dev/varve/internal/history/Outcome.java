package dev.varve.internal.history;

/** What one observation did to its member. */
public enum Outcome {
  ADDED,
  CHANGED,
  OVERWRITTEN,
  CLOSED,
  RETURNED,
  UNCHANGED,
  /** It says that a member is gone, in a table whose members never end. */
  MISSING,
  /** It says that a member is gone, which was known or makes no difference. */
  STILL_ABSENT
}
