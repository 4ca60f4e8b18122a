package dev.varve.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of taking over a table.
 *
 * @param audit of the table as it is afterwards
 * @param addedKey the surrogate key column that the table lacked, or null if it had one
 * @param addedColumns the layout's other columns, if the table had no dates
 * @param highestKey new surrogate keys start above this one
 * @param attributes the columns that loads will expect of the source
 * @param repairs null unless a repair was asked for
 * @param warnings what was given up to go on, and what failed after the commit
 */
public record AdoptReport(
    Status status,
    AuditReport audit,
    @Nullable String addedKey,
    List<String> addedColumns,
    long highestKey,
    List<String> attributes,
    @Nullable Repairs repairs,
    List<String> warnings) {

  /** How an adoption ended. */
  public enum Status {
    ADOPTED,
    /** A dry run found nothing in the way. */
    PLANNED,
    /** Varve had created or adopted the table before. */
    ALREADY_OWNED,
    /** The same, but it was damaged, and is now mended. */
    REPAIRED
  }
}
