package dev.varve.internal.audit;

import dev.varve.model.Repairs;
import org.apache.spark.sql.Column;

/**
 * What the rules call for in a column that follows from a member's starts and ends.
 *
 * @param needed true in the rows that hold something else
 */
public record Correction(Repairs.Kind kind, String column, Column needed, Column value) {}
