package dev.varve.internal.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stored rows that no version has claimed by its start, offered to the versions in one sweep. */
final class Unclaimed {

  private final Rules rules;
  private final List<Version> rows;

  /** The rows before this one are taken, or end before any span that is still to come. */
  private int next;

  /** Takes rows that do not overlap, oldest first. */
  Unclaimed(Rules rules, List<Version> rows) {
    this.rules = rules;
    this.rows = rows;
  }

  /** Takes the earliest row that overlaps a span and has its values. Ask oldest span first. */
  @Nullable Version takeLike(Span span) {
    for (int i = next; i < rows.size() && rows.get(i).start() < span.end(); i++) {
      Version row = rows.get(i);
      if (row.end() <= span.start()) {
        next = i + 1;
      } else if (span.deleted() == row.deleted() && rules.oneVersion(span.values(), row.values())) {
        next = i + 1;
        return row;
      }
    }
    return null;
  }
}
