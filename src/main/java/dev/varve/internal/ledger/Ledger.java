package dev.varve.internal.ledger;

import dev.varve.internal.schema.LoadedSnapshot;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.table.ColumnIds;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LocationCheck;
import dev.varve.internal.table.WriteLock;
import dev.varve.model.ConflictException;
import dev.varve.model.Input;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What was done to a dimension, up to one version of its table.
 *
 * <p>Each entry is first committed as the metadata of the dimension's own commit, and then copied
 * to a sibling table, which outlives the Delta log. Opening the ledger finds what the copy lacks.
 */
public final class Ledger {

  private final DeltaStore table;
  private final Recovery recovery;
  private final List<LedgerEntry> entries;
  private final List<LedgerEntry> standing;

  private Ledger(DeltaStore table, List<LedgerEntry> recorded, Recovery recovery) {
    this.table = table;
    this.recovery = recovery;
    this.entries = Stream.concat(recorded.stream(), recovery.missing().stream()).toList();
    this.standing = Standing.work(entries);
  }

  /** Reads the ledger of a dimension, which need not exist. It changes no row or entry. */
  public static Ledger open(DeltaStore table) {
    LocationCheck.requireUsablePath(table);
    LoadsTable loads = LoadsTable.of(table);
    List<LedgerEntry> recorded = loads.read();
    long head = table.newestVersion();
    if (head != CommitLog.NONE) {
      return new Ledger(table, recorded, Recovery.of(table, head, recorded));
    }
    if (!recorded.isEmpty()) {
      throw new RefusedException(
          """
          The ledger %s belongs to the Delta table id %s, but %s is gone. Put the table back, or \
          delete the tables whose names start with %s_varve_ to begin again."""
              .formatted(
                  loads.store().name(), recorded.get(0).tableId(), table.name(), table.name()));
    }
    return new Ledger(table, recorded, Recovery.NO_TABLE);
  }

  /** Refuses a table whose whole past the ledger does not know. */
  public Ledger requireOwnTable() {
    if (version().isPresent() && entries.isEmpty() && table.log().blankUpTo() != recovery.head()) {
      throw new RefusedException(
          """
          %s exists, but Varve has not created or adopted it. Run `adopt` to take it over with its \
          keys and history, or name another target."""
              .formatted(table.name()));
    }
    if (!orphans().isEmpty()) {
      throw new RefusedException(
          """
          %s is older than its ledger, as after a restore from a backup: it lacks %s. Put a newer \
          table back, or run `adopt` to go on from this one. What it lacks then counts as undone, \
          and that input is pending again."""
              .formatted(table.name(), LedgerEntry.name(orphans())));
    }
    if (!isComplete()) {
      throw new RefusedException(
          """
          The ledger %s has only %d of the %d loads of %s. Restore it from a backup, or run `adopt` \
          to go on without the others."""
              .formatted(
                  LoadsTable.of(table).store().name(),
                  works(entries).count(),
                  nextLoadId() - 1,
                  table.name()));
    }
    return this;
  }

  /** Whether no load is missing since the table was created or last adopted. */
  public boolean isComplete() {
    long first =
        entries.stream()
            .filter(entry -> entry.action() == PastLoad.Action.ADOPT)
            .mapToLong(LedgerEntry::loadId)
            .max()
            .orElse(1);
    return entries.stream()
            .mapToLong(LedgerEntry::loadId)
            .filter(id -> id >= first)
            .distinct()
            .count()
        == nextLoadId() - first;
  }

  /** The entries that the table lacks, being a backup, until {@link #catchUp} accepts that. */
  public List<LedgerEntry> orphans() {
    return recovery.orphans();
  }

  /** The version of the dimension that this ledger describes, if there is a table. */
  public OptionalLong version() {
    return recovery.head() == CommitLog.NONE
        ? OptionalLong.empty()
        : OptionalLong.of(recovery.head());
  }

  /** Every entry, oldest first. */
  public List<LedgerEntry> entries() {
    return entries;
  }

  /** The entries that are commits in the table's history, oldest first. */
  public List<LedgerEntry> commits() {
    return Standing.commits(entries);
  }

  /** The work that has not been undone, oldest first. */
  public List<LedgerEntry> standing() {
    return standing;
  }

  /** The dimension's commits after a version, oldest first, as far as its log still has them. */
  public List<Commit> commitsAfter(long version) {
    return Recovery.between(table, version, recovery.head());
  }

  public List<PastLoad> pastLoads() {
    Set<Long> stands = standing.stream().map(LedgerEntry::loadId).collect(Collectors.toSet());
    return entries.stream().map(it -> it.toPastLoad(!stands.contains(it.loadId()))).toList();
  }

  public long nextLoadId() {
    return entries.stream().mapToLong(LedgerEntry::loadId).reduce(recovery.lastLoadId(), Math::max)
        + 1;
  }

  /** The inputs that need not be read again, in the order of their loads. */
  public List<Input> loaded() {
    return works(standing)
        .flatMap(work -> Stream.concat(work.skipped().stream(), work.inputs().stream()))
        .toList();
  }

  public boolean isAdopted() {
    return takeover().isPresent();
  }

  /**
   * The adoption before which the ledger does not know what was loaded. Any other only made up for
   * a lost part of Varve's own records.
   */
  public Optional<LedgerEntry> takeover() {
    return commits().stream()
        .filter(entry -> entry.loadId() == 1 || entry.action() == PastLoad.Action.ADOPT)
        .findFirst()
        .filter(entry -> entry.action() == PastLoad.Action.ADOPT);
  }

  public List<LoadedSnapshot> snapshots() {
    return standing.stream()
        .flatMap(
            entry ->
                works(List.of(entry))
                    .flatMap(work -> work.inputs().stream())
                    .filter(input -> input.kind() == Input.Kind.SNAPSHOT)
                    .map(input -> new LoadedSnapshot(input.asOf(), entry.loadId())))
        .toList();
  }

  /** The table's definition. When every load is undone, the table still has the first one's. */
  public Optional<Definition> definition() {
    return works(standing)
        .reduce((earlier, later) -> later)
        .or(() -> works(entries).findFirst())
        .map(LoadRecord::definition);
  }

  /** The same in the names that the table's columns have now. */
  public Optional<Definition> definition(Dimension dimension) {
    return definition().map(it -> ColumnRenames.follow(it, this, dimension, new ColumnIds(table)));
  }

  /** The highest surrogate key that any load has issued, even one that was undone. */
  public long highestKey() {
    return works(entries).mapToLong(work -> work.totals().highestKey()).max().orElse(0);
  }

  /** The totals of the last entry, or fresh ones if the table has changed since. */
  public TableTotals totals(Dimension dimension) {
    LoadRecord last = entries.isEmpty() ? null : entries.get(entries.size() - 1).work();
    if (last != null && !recovery.foreignWrites()) {
      return last.totals();
    }
    TableTotals found = dimension.survey();

    return new TableTotals(
        Math.max(highestKey(), found.highestKey()),
        found.rows(),
        found.current(),
        found.unknownMember(),
        false);
  }

  /**
   * Commits the next load and records it.
   *
   * @param write makes one commit to the dimension, with the attempt's tag, as its last step
   * @param afterCommit hears of what fails once the commit stands
   * @throws ConflictException if another writer came first
   */
  public LedgerEntry commit(LoadRecord work, Consumer<Attempt> write, PostCommitSteps afterCommit) {
    return new Committer(table, this, recovery, afterCommit).commit(work, write);
  }

  /** The same for work whose report has no warnings, which then go to the log only. */
  public LedgerEntry commit(LoadRecord work, Consumer<Attempt> write) {
    return commit(work, write, new PostCommitSteps());
  }

  /** Copies to the ledger table what only the dimension's log has. */
  public void catchUp() {
    if (!recovery.missing().isEmpty()) {
      WriteLock.holding(
          table,
          () -> {
            LoadsTable.of(table).append(recovery.missing(), new PostCommitSteps());
            return this;
          });
    }
  }

  static Stream<LoadRecord> works(List<LedgerEntry> entries) {
    return entries.stream().map(LedgerEntry::work).filter(Objects::nonNull);
  }
}
