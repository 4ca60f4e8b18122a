package dev.varve.internal.table;

import dev.varve.internal.schema.SourceBatch.Check;
import dev.varve.model.ConflictException;

/**
 * Fails if a table has a commit after the one that a plan was made on.
 *
 * <p>Delta notices only the commits made after a MERGE has begun. Run inside the MERGE, this check
 * covers the time before that, for the price of looking up one file name in the log.
 */
public record VersionFence(String table, CommitLog log, long version) implements Check {

  public static VersionFence after(DeltaStore table, long version) {
    return new VersionFence(table.name(), table.log(), version);
  }

  @Override
  public void run() {
    if (log.has(version + 1)) {
      throw new ConflictException("Another writer changed " + table + " during the load.");
    }
  }
}
