package dev.varve.internal.history;

import dev.varve.internal.schema.VersionColumns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What facts were promised when they named a member before any load did: a row, from the earliest
 * time. The promise outlives the observation that fills the row in, since that may be corrected.
 *
 * @param row the member's first, which may have been filled in
 * @param start the tick from which it matches facts
 */
record Placeholder(Version row, long start) {

  /** Takes a member's rows oldest first, and returns null unless it began as a placeholder. */
  static @Nullable Placeholder among(List<Version> rows, Rules rules, Past past) {
    Version first = rows.stream().filter(row -> !row.withdrawn()).findFirst().orElse(null);
    if (first == null) {
      return null;
    }
    if (showsIn(first, rules)) {
      return new Placeholder(first, first.shownStart());
    }
    return past.filledIn(first.start()) ? new Placeholder(first, rules.placeholderStart()) : null;
  }

  /** Whether a first row tells by itself. Under a {@code first_start}, all of them start early. */
  static boolean showsIn(Version first, Rules rules) {
    return first.inferred()
        || (rules.firstStart() == VersionColumns.OPEN && first.shownStart() < first.start());
  }

  /** The row as it was before it was filled in. */
  Version blank(Rules rules) {
    if (row.inferred()) {
      return row;
    }
    return new Version(
        row.id(),
        start,
        start,
        VersionColumns.OPEN,
        Values.nulls(rules.roles().size()),
        Values.nulls(rules.companions().size()),
        rules.numbered() ? 1 : null,
        rules.withOperation() ? "insert" : null,
        false,
        true);
  }
}
