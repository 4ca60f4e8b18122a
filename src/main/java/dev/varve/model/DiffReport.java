package dev.varve.model;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * How two dimensions differ, or one dimension at two times. All counts are of members.
 *
 * @param members those that either side has
 * @param differing those with any difference
 * @param byColumn those that differ in each column, the most first
 * @param unmatchedColumns the attributes that only one of two tables has
 * @param notes what a reader should know of how the sides were compared
 * @param differences by key and time: the key's columns, then {@code diff_kind}, {@code diff_from},
 *     {@code diff_to}, {@code diff_column}, {@code diff_old} and {@code diff_new}. Like any
 *     DataFrame it is computed when used, but later loads do not alter it.
 */
public record DiffReport(
    long members,
    long differing,
    Map<Kind, Long> byKind,
    Map<String, Long> byColumn,
    List<String> unmatchedColumns,
    List<String> notes,
    Dataset<Row> differences) {

  /** What sets a member apart. It may have several kinds, at different times. */
  public enum Kind {
    /** It is there at the second time, and was not at the first. */
    NEW,
    /** It was there at the first time, and is not at the second. */
    CLOSED,
    /** For a while only this dimension has it. */
    EXTRA,
    /** For a while only the other dimension has it. */
    MISSING,
    /** Both sides have it, with different values in a column. */
    CHANGED,
    /** A row overlaps another, has no start, or ends before it starts. Nothing more is compared. */
    DAMAGED
  }

  public boolean same() {
    return differing == 0 && unmatchedColumns.isEmpty();
  }
}
