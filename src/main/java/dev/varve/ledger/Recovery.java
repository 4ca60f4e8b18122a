package dev.varve.ledger;

import dev.varve.model.RefusedException;
import dev.varve.table.Commit;
import dev.varve.table.DeltaStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What the dimension's log knows and the ledger table does not: loads that died before they were
 * recorded, RESTOREs, and other writers' commits.
 *
 * @param head the table's newest version
 * @param missing the entries to add to the ledger, oldest first
 * @param foreignWrites whether someone else may have changed rows since the last entry
 */
record Recovery(long head, String tableId, List<Entry> missing, boolean foreignWrites) {

  static Recovery of(DeltaStore table, long head, List<Entry> recorded) {
    Optional<Entry> last = recorded.stream().reduce((earlier, later) -> later);
    if (last.isPresent() && isCommitOf(last.get(), table, head)) {
      return new Recovery(head, last.get().tableId(), List.of(), false);
    }

    String tableId = table.id();
    if (last.isPresent() && !last.get().tableId().equals(tableId)) {
      throw new RefusedException(
          """
          The ledger %s belongs to the Delta table id %s, but %s has the id %s: the table was \
          replaced. Put the old table back, or delete the ledger and `adopt` the new one."""
              .formatted(
                  LoadsTable.of(table).store().name(),
                  last.get().tableId(),
                  table.name(),
                  tableId));
    }
    long seen = last.map(Entry::deltaVersion).orElse(-1L);
    List<Entry> all = new ArrayList<>(recorded);
    List<Commit> unseen = between(table, seen, head);
    boolean foreign = unseen.size() < head - seen; // the log has expired
    for (Commit commit : unseen) {
      Optional<Entry> entry =
          commit.isRestore() && !all.isEmpty()
              ? Optional.of(Entry.undo(commit, Restores.target(table, commit, all), tableId))
              : Entry.in(commit, tableId);
      entry.ifPresent(all::add);
      foreign = entry.isEmpty() && (foreign || !commit.keepsRows());
    }
    return new Recovery(head, tableId, all.subList(recorded.size(), all.size()), foreign);
  }

  private static boolean isCommitOf(Entry entry, DeltaStore table, long version) {
    return table
        .log()
        .commit(version)
        .flatMap(commit -> Entry.in(commit, entry.tableId()))
        .filter(found -> found.attempt().equals(entry.attempt()))
        .isPresent();
  }

  /** The commits after one version and up to another, oldest first. */
  static List<Commit> between(DeltaStore table, long after, long upTo) {
    long limit = Math.max(1, upTo - after);
    List<Commit> newest = table.history(limit);
    while (newest.get(0).version() - limit > after) { // others have committed meanwhile
      limit = newest.get(0).version() - after;
      newest = table.history(limit);
    }
    return newest.stream()
        .filter(commit -> commit.version() > after && commit.version() <= upTo)
        .sorted(Comparator.comparingLong(Commit::version))
        .toList();
  }
}
