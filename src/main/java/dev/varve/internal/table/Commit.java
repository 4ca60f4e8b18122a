package dev.varve.internal.table;

import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a Delta table's history.
 *
 * @param metadata what the writer had to say of it
 */
public record Commit(
    long version,
    Instant at,
    String operation,
    Map<String, @Nullable String> parameters,
    @Nullable String metadata) {

  /** The metadata of a commit in which Varve adds or widens columns ahead of a load. */
  public static final String SCHEMA_CHANGE = "varve: schema change";

  private static final Set<String> HOUSEKEEPING =
      Set.of("OPTIMIZE", "REORG", "VACUUM START", "VACUUM END", "SET TBLPROPERTIES");

  public boolean isRestore() {
    return operation.equals("RESTORE");
  }

  /** Whether every row is sure to be as it was before. */
  public boolean keepsRows() {
    return HOUSEKEEPING.contains(operation) || SCHEMA_CHANGE.equals(metadata);
  }
}
