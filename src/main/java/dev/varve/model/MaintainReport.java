package dev.varve.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of compacting and vacuuming a dimension.
 *
 * @param tables the dimension, then those of its siblings that exist
 */
public record MaintainReport(String dimension, List<Table> tables, Reach undo) {

  /**
   * What became of one table.
   *
   * @param filesBefore the data files that it was made of
   * @param filesDeleted the files no longer in use that VACUUM deleted
   */
  public record Table(String name, long filesBefore, long filesAfter, long filesDeleted) {}

  /**
   * How far back undo reaches.
   *
   * @param oldestLoad the earliest load that can be undone, or null if none can
   * @param limit why it reaches no further, or null if every load can be undone
   */
  public record Reach(@Nullable Long oldestLoad, @Nullable String limit) {}
}
