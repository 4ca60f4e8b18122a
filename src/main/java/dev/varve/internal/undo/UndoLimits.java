package dev.varve.internal.undo;

import dev.varve.internal.ledger.Ledger;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.DeltaStore;
import dev.varve.model.MaintainReport;
import dev.varve.model.PastLoad.Action;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The way back through a dimension's standing loads, and what blocks it. */
public record UndoLimits(DeltaStore table, Ledger ledger) {

  /**
   * How far back undo reaches. Each try reads a version, and there may be thousands, so this halves
   * the range.
   */
  public MaintainReport.Reach reach() {
    List<LedgerEntry> standing = ledger.history().standing();
    int blocked = -1;
    int open = standing.size();
    String limit = null;
    while (open - blocked > 1) {
      int middle = (blocked + open) / 2;
      Optional<String> obstacle = obstacle(middle);
      if (obstacle.isPresent()) {
        blocked = middle;
        limit = obstacle.get();
      } else {
        open = middle;
      }
    }
    return new MaintainReport.Reach(
        open == standing.size() ? null : standing.get(open).loadId(), limit);
  }

  /** Why the standing loads from this position on cannot be undone, if there is a reason. */
  Optional<String> obstacle(int first) {
    List<LedgerEntry> standing = ledger.history().standing();
    LedgerEntry oldest = standing.get(first);
    return finalWork(standing.subList(first, standing.size()))
        .or(() -> lostFiles(oldest))
        .or(() -> foreignCommit(oldest.basedOn()));
  }

  private static Optional<String> finalWork(List<LedgerEntry> entries) {
    for (LedgerEntry entry : entries) {
      if (entry.action() == Action.ERASE) {
        return Optional.of(
            "Load %d is an erasure, and going back would restore the erased values."
                .formatted(entry.loadId()));
      }
      if (entry.action() == Action.ADOPT) {
        return Optional.of(
            "Load %d is the adoption or a repair, before which the table was not as Varve keeps it."
                .formatted(entry.loadId()));
      }
    }
    return Optional.empty();
  }

  /** Walks back from the newest commit, and skips what an earlier undo has discarded already. */
  private Optional<String> foreignCommit(long version) {
    long at = ledger.version().orElseThrow();
    Map<Long, Commit> commits = new HashMap<>();
    table.historyBetween(version, at).forEach(commit -> commits.put(commit.version(), commit));
    Map<Long, LedgerEntry> entries = new HashMap<>();
    ledger.history().commits().forEach(entry -> entries.put(entry.deltaVersion(), entry));

    while (at > version) {
      LedgerEntry entry = entries.get(at);
      Commit commit = commits.get(at);
      if (entry == null && commit == null) {
        return Optional.of("The Delta log no longer says who wrote version " + at + ".");
      }
      if (entry == null && commit != null && !commit.keepsRows()) {
        return Optional.of(
            "Going back would discard another writer's commit: %s at %s, version %d."
                .formatted(commit.operation(), commit.at(), at));
      }
      // Where a RESTORE to a time went is known only to the nearest load, so nothing is skipped.
      boolean byTime = commit != null && commit.parameters().get("timestamp") != null;
      at = entry != null && entry.action() == Action.UNDO && !byTime ? entry.basedOn() : at - 1;
    }
    return Optional.empty();
  }

  /** RESTORE checks that data files exist, but not their deletion vectors. */
  private Optional<String> lostFiles(LedgerEntry load) {
    return load.basedOn() < 0 || table.readIfKept(load.basedOn()).isPresent()
        ? Optional.empty()
        : Optional.of(
            "The files of the table before load %d (version %d) have been vacuumed, or its log has expired."
                .formatted(load.loadId(), load.basedOn()));
  }
}
