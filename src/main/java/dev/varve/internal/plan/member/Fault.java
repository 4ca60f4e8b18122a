package dev.varve.internal.plan.member;

import java.util.List;

/** What can be wrong with single rows or members, in the order in which it is reported. */
public enum Fault {
  BROKEN_HISTORY,
  BAD_ROW,
  DUPLICATE,
  /** Its ranges overlap, or one ends before it starts. */
  BAD_RANGES,
  SAME_TIME,
  LOWER_ORDER,
  OUT_OF_SEQUENCE,
  LEFT_OUT,
  FUTURE,
  FIXED_CHANGED,
  STATIC_CHANGED,
  /** No fault in itself, but the guard on closes names these members. */
  CLOSED,
  /** Likewise for the guard on changes. */
  CHANGED,
  /** Closed by a truncate. */
  TRUNCATED,
  /** Current before the load, and left closed by a snapshot with scopes. */
  LOST,
  /** Its history needed a value that is forgotten. */
  FORGOTTEN,
  /** A bad range that could be any member's. */
  NAMELESS,
  /** Its timeline lacks a stored version. */
  WITHDRAWN,
  /** Its timeline lacks the first of them. */
  SHORTENED,
  /** One of its ranges ends a day, or at most a second, before the next. */
  NEAR_MISS,
  /** It has a held range that is due, but no rows any more. */
  UNLISTED;

  /** Those that get a row set aside. */
  public static final List<Fault> OF_ROWS =
      List.of(
          BAD_ROW,
          DUPLICATE,
          BAD_RANGES,
          SAME_TIME,
          LOWER_ORDER,
          OUT_OF_SEQUENCE,
          LEFT_OUT,
          FUTURE);
}
