package dev.varve.internal.history;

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

  boolean retimed() {
    return before == null || after == null || !before.coversSameTimeAs(after);
  }
}
