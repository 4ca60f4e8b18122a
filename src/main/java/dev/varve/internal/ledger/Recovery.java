package dev.varve.internal.ledger;

import dev.varve.internal.table.Checkpoints;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.DeltaStore;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What the dimension's log knows and the ledger table does not: loads that died before they were
 * recorded, RESTOREs, other writers' commits, and a backup that has taken the table's place.
 *
 * @param head the table's newest version
 * @param missing the entries to add to the ledger, oldest first
 * @param foreignWrites whether someone else may have changed rows since the last entry was planned
 * @param lastLoadId the highest id of a load whose commit has left the log, or 0 if all are known
 * @param orphans the recorded entries that the table does not have, oldest first
 */
record Recovery(
    long head,
    String tableId,
    List<LedgerEntry> missing,
    boolean foreignWrites,
    long lastLoadId,
    List<LedgerEntry> orphans) {

  static final Recovery NO_TABLE = new Recovery(CommitLog.NONE, "", List.of(), false, 0, List.of());

  static Recovery of(DeltaStore table, long head, LedgerHistory recorded) {
    CommitLog log = table.log();
    Optional<Commit> newest = log.commit(head);
    EntryCompression.mend(table, newest);
    Optional<LedgerEntry> last = recorded.last();
    if (last.isPresent() && newest.filter(last.get()::describes).isPresent()) {
      return new Recovery(
          head, last.get().tableId(), List.of(), last.get().wasOvertaken(log), 0, List.of());
    }

    String tableId = table.id();
    last.ifPresent(entry -> requireSameTable(table, tableId, entry));
    List<LedgerEntry> all = new ArrayList<>(recorded.entries());
    List<LedgerEntry> commits = recorded.commits();
    int kept = keptBy(table, head, commits);
    long seen = kept == 0 ? CommitLog.NONE : commits.get(kept - 1).deltaVersion();
    if (kept < commits.size()) {
      all.add(LedgerEntry.backup(seen, tableId, recorded.generation() + 1));
    }

    List<Commit> unseen = table.historyBetween(seen, head);
    boolean expired = unseen.size() < head - seen;
    boolean foreign = expired;
    for (Commit commit : unseen) {
      Optional<LedgerEntry> entry = entryOf(table, commit, tableId, new LedgerHistory(all));
      entry.ifPresent(all::add);
      foreign = entry.isEmpty() && (foreign || !commit.keepsRows());
    }
    return new Recovery(
        head,
        tableId,
        all.subList(recorded.entries().size(), all.size()),
        foreign
            || new LedgerHistory(all).last().filter(entry -> entry.wasOvertaken(log)).isPresent(),
        expired && !all.isEmpty() ? checkpointed(table, all).orElse(0L) : 0,
        commits.subList(kept, commits.size()));
  }

  private static void requireSameTable(DeltaStore table, String tableId, LedgerEntry last) {
    if (!last.tableId().equals(tableId)) {
      throw new RefusedException(
          """
          The ledger %s belongs to the Delta table id %s, but %s has the id %s: the table was \
          replaced. Put the old table back, or delete the ledger and `adopt` the new one."""
              .formatted(
                  LoadsTable.of(table).store().name(), last.tableId(), table.name(), tableId));
    }
  }

  /** How many of the recorded commits the table has. A backup lacks the newest. */
  private static int keptBy(DeltaStore table, long head, List<LedgerEntry> commits) {
    CommitLog log = table.log();
    for (int count = commits.size(); count > 0; count--) {
      LedgerEntry entry = commits.get(count - 1);
      if (entry.deltaVersion() > head) {
        continue;
      }
      Optional<Commit> commit = log.commit(entry.deltaVersion());
      if (commit.isEmpty()) { // It has left the log, and so have all before it.
        long lastLoadId = checkpointed(table, commits).orElse(Long.MAX_VALUE);
        return (int)
            commits.stream().limit(count).takeWhile(it -> it.loadId() <= lastLoadId).count();
      }
      if (entry.describes(commit.get())) {
        return count;
      }
    }
    return 0;
  }

  private static Optional<LedgerEntry> entryOf(
      DeltaStore table, Commit commit, String tableId, LedgerHistory before) {
    List<LedgerEntry> commits = before.commits();
    if (commit.isRestore() && !commits.isEmpty()) {
      long target = RestoreTarget.target(table, commit, commits);
      return Optional.of(LedgerEntry.undo(commit, target, tableId, before.generation()));
    }
    return LedgerEntry.in(commit, tableId, before.generation());
  }

  private static Optional<Long> checkpointed(DeltaStore table, List<LedgerEntry> entries) {
    return new Checkpoints(table).lastLoadId(entries.get(0).attempt());
  }
}
