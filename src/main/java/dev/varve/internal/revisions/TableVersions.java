package dev.varve.internal.revisions;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.PastRows;
import dev.varve.internal.table.ColumnIds;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.DeltaStore;
import dev.varve.model.PastLoad.Action;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What Delta still has of a dimension's earlier versions. */
record TableVersions(DimensionState state) {

  long head() {
    return state.requireDimension().version();
  }

  PastRows present() {
    return PastRows.of(state.requireDimension().rows(), state.lineage().ids(), state.lineage());
  }

  /**
   * A version, unless it is gone. A join does not know whose values it has erased, and so could not
   * hide them in one from before.
   */
  private Optional<PastRows> at(long version) {
    if (version == head()) {
      return Optional.of(present());
    }
    if (hasPassedOnErasure(version)) {
      return Optional.empty();
    }
    DeltaStore table = state.table();
    return table
        .readIfKept(version)
        .map(rows -> PastRows.of(rows, new ColumnIds(table).at(version), state.lineage()));
  }

  /** The state before some changes, in its newest version, whose files are the last to go. */
  Optional<PastRows> before(List<Commit> changes) {
    return at(changes.isEmpty() ? head() : changes.get(0).version() - 1);
  }

  boolean hasPassedOnErasure(long after) {
    return erasures(after).anyMatch(it -> !it.inputs().isEmpty());
  }

  /**
   * True of the commits that give the table another state. An erasure gives it none: it takes its
   * values out of all states alike.
   */
  Predicate<Commit> changing() {
    Set<Long> erasures = erasures(CommitLog.NONE).map(LedgerEntry::deltaVersion).collect(toSet());
    return commit ->
        commit.changesSchema() || !(commit.keepsRows() || erasures.contains(commit.version()));
  }

  /** Those after a version, oldest first. Empty if the log no longer tells. */
  Optional<List<Commit>> changesAfter(long version) {
    List<Commit> commits = state.table().log().commits(version + 1, head()).toList();
    return commits.size() < head() - version
        ? Optional.empty()
        : Optional.of(commits.stream().filter(changing()).toList());
  }

  /** When the present state began, or else the log does. */
  Instant presentSince() {
    return log()
        .filter(changing())
        .findFirst()
        .or(() -> log().reduce((later, earlier) -> earlier))
        .orElseThrow()
        .at();
  }

  /** The commits that the log has, newest first. */
  Stream<Commit> log() {
    return state.table().log().backFrom(head());
  }

  Stream<LedgerEntry> erasures(long after) {
    return state.history().commitsAfter(after).stream().filter(it -> it.action() == Action.ERASE);
  }
}
