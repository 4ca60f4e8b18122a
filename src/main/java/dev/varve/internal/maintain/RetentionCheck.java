package dev.varve.internal.maintain;

import dev.varve.internal.table.DeltaStore;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.time.Duration;
import java.util.List;

/** Refuses a retention that VACUUM would not keep to, or that is unsafe and not forced. */
final class RetentionCheck {

  private RetentionCheck() {}

  /** The first of the tables is the dimension. */
  static void check(Duration retention, boolean force, List<DeltaStore> tables) {
    if (retention.isNegative()) {
      throw new InvalidJobException("A retention cannot be negative.");
    }
    if (!retention.equals(Duration.ofHours(retention.toHours()))) {
      throw new InvalidJobException(
          "A retention must be a whole number of hours, since Delta would round it.");
    }
    refuseLonger(retention, tables.get(0));
    if (!force) {
      tables.forEach(table -> refuseShorter(retention, table));
    }
  }

  /** Once Delta has forgotten when a file fell out of use, VACUUM goes by when it was written. */
  private static void refuseLonger(Duration retention, DeltaStore dimension) {
    Duration own = dimension.retention();
    if (retention.compareTo(own) > 0) {
      throw new RefusedException(
          """
          %1$s remembers its unused files for only %2$d hours, so VACUUM would not keep them for \
          %3$d. Run ALTER TABLE %4$s SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = \
          'interval %3$d hours'), and make delta.logRetentionDuration at least as long."""
              .formatted(
                  dimension.name(), own.toHours(), retention.toHours(), dimension.identifier()));
    }
  }

  private static void refuseShorter(Duration retention, DeltaStore table) {
    Duration own = table.retention();
    if (retention.compareTo(own) < 0) {
      throw new RefusedException(
          """
          %s keeps unused files for %d hours. Deleting them sooner breaks running queries and \
          writes, and shortens the reach of undo. Stop all readers and writers and pass the argument force."""
              .formatted(table.name(), own.toHours()));
    }
  }
}
