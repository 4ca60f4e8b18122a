package dev.varve.model;

import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a load reads, as the ledger remembers it: a snapshot, a change file, or a stretch
 * of a change feed.
 *
 * @param name a path, a table or a description; never holds a credential
 * @param asOf the time of a snapshot, and of changes that have none of their own
 * @param size in bytes, or 0 where the input is not made of files
 * @param modified the newest file's modification time in epoch milliseconds, or 0
 * @param tableId the id of the Delta table read, if it is one
 * @param version the last version of that table read
 */
public record Input(
    Kind kind,
    String name,
    Instant asOf,
    long size,
    long modified,
    @Nullable String tableId,
    @Nullable Long version)
    implements Serializable {

  /** Whether absence from the input means anything. */
  public enum Kind {
    SNAPSHOT,
    CHANGES
  }
}
