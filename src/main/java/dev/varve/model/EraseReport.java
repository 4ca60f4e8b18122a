package dev.varve.model;

import java.util.List;

/**
 * The result of erasing some members.
 *
 * @param loadId 0 if every key was skipped, and so nothing was committed
 * @param columns those blanked, previous and current columns among them
 * @param versions the members' rows in the dimension
 * @param rejects the quarantined rows that were blanked
 * @param members how many were erased
 * @param unknown the keys that are neither in the table nor among its rejects. Under {@code
 *     deletes: remove} or after an undo they may have been loaded, and so are erased too.
 * @param skipped those of them that were not erased
 */
public record EraseReport(
    String dimension,
    long loadId,
    List<String> columns,
    long versions,
    long rejects,
    long members,
    long unknown,
    long skipped) {}
