package dev.varve.internal.history;

import dev.varve.internal.schema.VersionColumns;
import org.jspecify.annotations.Nullable;

/**
 * One row before and after a load. The two may be the same.
 *
 * @param before null for a new row
 * @param after null for a row that is removed
 */
public record Revision(@Nullable Version before, @Nullable Version after) {

  boolean comesOrGoes() {
    return before == null || after == null || before.withdrawn() != after.withdrawn();
  }

  boolean changesRow() {
    return before == null || after == null || !before.storedAs(after);
  }

  /** The first tick that picks this row either before or after the load, but not both. */
  long retimedFrom() {
    Version was = before == null || before.withdrawn() ? null : before;
    Version is = after == null || after.withdrawn() ? null : after;
    if (was == null || is == null) {
      return was != null ? was.shownStart() : is != null ? is.shownStart() : VersionColumns.OPEN;
    }
    if (was.shownStart() != is.shownStart()) {
      return Math.min(was.shownStart(), is.shownStart());
    }
    return was.end() == is.end() ? VersionColumns.OPEN : Math.min(was.end(), is.end());
  }

  boolean retimed() {
    return before == null || after == null || !before.coversSameTimeAs(after);
  }
}
