package dev.varve.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of an undo.
 *
 * @param undone the loads taken back, oldest first; none if the table was as asked for already
 * @param lastLoad the newest load that still stands, or null if the table is now empty
 */
public record UndoReport(String dimension, List<PastLoad> undone, @Nullable Long lastLoad) {}
