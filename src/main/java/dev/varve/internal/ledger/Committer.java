package dev.varve.internal.ledger;

import dev.varve.internal.table.Commit;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.CommitTag;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.table.LocationCheck;
import dev.varve.internal.table.TableRestore;
import dev.varve.internal.table.WriteLock;
import dev.varve.model.ConflictException;
import dev.varve.model.PastLoad.Action;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Makes a ledger's next entry. The dimension's log decides how that went, and not whether the write
 * returned: Delta skips a write whose load id is taken without a word, and may fail after a commit.
 */
record Committer(DeltaStore table, Ledger ledger, Recovery recovery, PostCommitSteps afterCommit) {

  LedgerEntry commit(LoadRecord work, Consumer<Attempt> write) {
    if (ledger.entries().isEmpty()) {
      LocationCheck.requireOwnFolders(table);
    }
    LedgerEntry draft = draft(work);
    String lineage = ledger.entries().stream().findFirst().orElse(draft).attempt();
    Attempt attempt =
        new Attempt(
            draft.attempt(),
            new CommitTag(lineage, draft.loadId(), EntryCompression.metadata(draft.toJson())));
    LedgerEntry entry =
        WriteLock.holding(table, () -> copy(confirm(draft, () -> write.accept(attempt))));
    boolean issuesKeys = work.action() == Action.LOAD || work.action() == Action.INFER;
    if (issuesKeys && entry.wasOvertaken(table.log()) && takeBack(entry)) {
      throw new ConflictException(anotherWriter());
    }
    return entry;
  }

  private LedgerEntry draft(LoadRecord work) {
    return new LedgerEntry(
        LedgerEntry.FORMAT,
        ledger.nextLoadId(),
        UUID.randomUUID().toString(),
        recovery.head(),
        recovery.head() + 1,
        Instant.now(),
        recovery.tableId(),
        Recovery.generation(ledger.entries()),
        work);
  }

  private LedgerEntry confirm(LedgerEntry draft, Runnable write) {
    try {
      write.run();
    } catch (Exception e) { // Scala throws checked exceptions without declaring them
      List<Commit> commits = commitsAfter(e);
      Optional<LedgerEntry> own = find(draft, commits);
      if (own.isPresent()) {
        afterCommit.failed("Delta failed in a step that follows the commit, which stands.", e);
        return own.get();
      }
      // A write meets another's commit in many ways, and only a new plan shows if it was sound.
      if (commits.stream().anyMatch(it -> !Commit.SCHEMA_CHANGE.equals(it.metadata()))) {
        throw new ConflictException(anotherWriter(), e);
      }
      throw e;
    }
    return find(draft, commits())
        .orElseThrow(
            () -> new ConflictException("Another load of " + table.name() + " came first."));
  }

  /** The commits since the ledger was opened. */
  private List<Commit> commits() {
    long newest = table.newestVersion();
    if (newest == CommitLog.NONE) {
      return List.of();
    }
    return LongStream.rangeClosed(recovery.head() + 1, newest)
        .mapToObj(table.log()::commit)
        .flatMap(Optional::stream)
        .toList();
  }

  /** Whatever broke the write may hide the log too, and must not be hidden in turn. */
  private List<Commit> commitsAfter(Exception failure) {
    try {
      return commits();
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
      return List.of();
    }
  }

  private Optional<LedgerEntry> find(LedgerEntry draft, List<Commit> commits) {
    return commits.stream()
        .filter(draft::describes)
        .findFirst()
        .flatMap(commit -> LedgerEntry.in(commit, tableId(), draft.generation()));
  }

  private String tableId() {
    return recovery.head() == CommitLog.NONE
        ? table.log().firstId().orElseGet(table::id)
        : recovery.tableId();
  }

  private LedgerEntry copy(LedgerEntry entry) {
    LoadsTable loads = LoadsTable.of(table);
    List<LedgerEntry> entries =
        Stream.concat(recovery.missing().stream(), Stream.of(entry)).toList();
    afterCommit.run(
        () -> loads.append(entries, afterCommit),
        "Load %d is committed, but is not in the ledger %s yet. The next run copies it there, which must be before the table's log expires."
            .formatted(entry.loadId(), loads.store().name()));
    return entry;
  }

  /**
   * Undoes a commit that Delta let through after another writer's, whose rows may have the same
   * keys. That writer's commit stays. Returns whether it could be done.
   */
  private boolean takeBack(LedgerEntry entry) {
    try {
      CommitLog log = table.log();
      long head = log.newest();
      if (!log.keepsRows(entry.deltaVersion() + 1, head)) {
        throw new ConflictException("More commits have followed.");
      }
      new TableRestore(table, head).to(entry.deltaVersion() - 1);
      return true;
    } catch (Exception e) { // Scala throws checked exceptions without declaring them
      afterCommit.failed(
          anotherWriter() + " The load could not be taken back, so keys may repeat. Run `audit`.",
          e);
      return false;
    }
  }

  private String anotherWriter() {
    return "Another writer changed " + table.name() + " during the load.";
  }
}
