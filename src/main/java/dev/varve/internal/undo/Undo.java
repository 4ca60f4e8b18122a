package dev.varve.internal.undo;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.Ledger;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.PostCommitSteps;
import dev.varve.internal.revisions.Revisions;
import dev.varve.internal.table.TableRestore;
import dev.varve.job.Job;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import dev.varve.model.UndoReport;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Takes loads back. The ledger sees that in the table's log, as it would a RESTORE by hand. */
public record Undo(DimensionState state) {

  /** Undoes the loads after {@code keep}, or else the last one. */
  public UndoReport execute(OptionalLong keep) {
    Job job = state.requireDimension().job();
    String name = job.name();
    List<LedgerEntry> standing = state.history().standing();
    if (standing.isEmpty()) {
      throw new RefusedException("Every load of " + name + " has been undone already.");
    }
    int first = keep.isPresent() ? position(keep.getAsLong()) + 1 : standing.size() - 1;
    List<LedgerEntry> undone = standing.subList(first, standing.size());

    if (!undone.isEmpty()) {
      Optional<String> obstacle = new UndoLimits(state.table(), state.ledger()).obstacle(first);
      if (obstacle.isPresent()) {
        throw new RefusedException(
            "Cannot undo load %d of %s. %s Nothing was changed. To mend a load, load corrected data at the same as-of."
                .formatted(undone.get(0).loadId(), name, obstacle.get()));
      }
      new Revisions(job, state).catchUp();
      goBackTo(undone.get(0).basedOn());
    }
    new PostCommitSteps()
        .run(
            () -> {
              Ledger.open(state.table()).catchUp();
              Revisions.catchUp(state.table().spark(), job);
            },
            "The undo is done, but is not in the sibling tables yet.");
    return new UndoReport(
        name,
        undone.stream().map(entry -> entry.toPastLoad(true)).toList(),
        first == 0 ? null : standing.get(first - 1).loadId());
  }

  private int position(long loadId) {
    int position =
        state.history().standing().stream().map(LedgerEntry::loadId).toList().indexOf(loadId);
    if (position >= 0) {
      return position;
    }
    if (loadId < 1 || loadId >= state.ledger().nextLoadId()) {
      throw new InvalidJobException(
          "%s has no load %d. `loads` lists them.".formatted(state.table().name(), loadId));
    }
    throw new RefusedException(
        "Load %d has been undone. Its input is pending, so `load` applies it again."
            .formatted(loadId));
  }

  private void goBackTo(long version) {
    TableRestore rewind = new TableRestore(state.table(), state.ledger().version().orElseThrow());
    if (version < 0) {
      rewind.toNothing(LedgerEntry.undoOfAll());
    } else {
      rewind.to(version);
    }
  }
}
