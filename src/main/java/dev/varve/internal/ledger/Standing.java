package dev.varve.internal.ledger;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Which of a ledger's entries still count. All lists are oldest first. */
final class Standing {

  private Standing() {}

  /** The work that has not been undone. Walks back, and jumps wherever an undo did. */
  static List<LedgerEntry> work(List<LedgerEntry> entries) {
    List<LedgerEntry> standing = new ArrayList<>();
    long upTo = Long.MAX_VALUE;
    for (int i = entries.size() - 1; i >= 0; i--) {
      LedgerEntry entry = entries.get(i);
      if (entry.deltaVersion() <= upTo && entry.work() == null) {
        upTo = entry.basedOn();
      } else if (entry.deltaVersion() <= upTo) {
        standing.add(entry);
      }
    }
    Collections.reverse(standing);
    return List.copyOf(standing);
  }

  /** The entries that are commits of the table, and were not lost when a backup replaced it. */
  static List<LedgerEntry> commits(List<LedgerEntry> entries) {
    List<LedgerEntry> commits = new ArrayList<>();
    for (LedgerEntry entry : entries) {
      if (entry.marksBackup()) {
        commits.removeIf(earlier -> earlier.deltaVersion() > entry.basedOn());
      } else {
        commits.add(entry);
      }
    }
    return commits;
  }
}
