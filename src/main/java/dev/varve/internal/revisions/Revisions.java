package dev.varve.internal.revisions;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.get;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.erase.ErasedCells;
import dev.varve.internal.ledger.Attempt;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.PastColumn;
import dev.varve.internal.ledger.PastRows;
import dev.varve.internal.ledger.RevisionStep;
import dev.varve.internal.ledger.RevisionsTable;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.DeltaSettings;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.MergeTargetFilter;
import dev.varve.internal.table.VersionFence;
import dev.varve.internal.table.WriteLock;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows that are replaced, where the job asks for that. A load hands over its own, ahead
 * of its commit. What an undo or another writer has replaced is found afterwards, by comparing two
 * versions of the table.
 */
public final class Revisions {
  private static final String ID = "_varve_id";
  private static final String BACK_SINCE = "_varve_back_since";

  private final Job job;
  private final DimensionState state;
  private final TableVersions versions;
  private final RevisionsTable table;
  private final @Nullable Consumer<String> warn;

  /**
   * For work that reports no warnings. If the way back is lost, it leaves that to the next load.
   */
  public Revisions(Job job, DimensionState state) {
    this(job, state, null);
  }

  /** For a load, which then begins anew and says so. */
  public Revisions(Job job, DimensionState state, @Nullable Consumer<String> warn) {
    this.job = job;
    this.state = state;
    this.versions = new TableVersions(state);
    this.table = new RevisionsTable(state);
    this.warn = warn;
  }

  /** Records what has been committed since the last step, before a VACUUM can take it. */
  public void catchUp() {
    if (job.revisions() != Job.Revisions.KEEP || state.history().commits().isEmpty()) {
      return;
    }
    try (ScopedConf unused =
            DeltaSettings.forRows(state.table().spark(), state.history().lastKnownRows());
        WriteLock lock = WriteLock.acquire(state.table())) {
      fromThePresent(
          last -> {
            if (last.filter(it -> it.version() >= versions.head()).isEmpty()) {
              // Once the log has expired, only this shows that those commits changed nothing.
              Instant since = since(last);
              table.append(
                  step(last, newAttempt(), since, since, 0, List.of()), Optional.empty(), 1);
            }
          });
    }
  }

  /** The same after a commit of the caller's own. */
  public static void catchUp(SparkSession spark, Job job) {
    if (job.revisions() == Job.Revisions.KEEP) {
      new Revisions(job, DimensionState.open(spark, job)).catchUp();
    }
  }

  /**
   * Records a load that is about to commit.
   *
   * @param highestKey the table's, before the load
   */
  public void keep(ChangeSet changes, long highestKey, Attempt attempt) {
    if (job.revisions() != Job.Revisions.KEEP) {
      return;
    }
    Instant now = Instant.now();
    if (state.dimension().isEmpty()) {
      table.append(
          new RevisionStep(
              attempt.id(), null, attempt.id(), 0, 0, now, now, now, 0, false, List.of()),
          Optional.empty(),
          1);
      return;
    }
    // An erasure that has come first would not see these rows again.
    VersionFence.after(state.table(), versions.head()).run();
    Collection<PastColumn> columns = versions.present().columns().values();
    fromThePresent(
        last -> append(step(last, attempt.id(), now, now, highestKey, columns).ofLoad(), changes));
  }

  private void append(RevisionStep step, ChangeSet changes) {
    PastRows present = versions.present();
    try (LoadCache cache = new LoadCache(state.table().spark())) {
      Dataset<Row> replaced =
          changes
              .fetched()
              .filter(any -> changes.updates() + changes.removes() > 0)
              .map(rows -> rows.where(MergeTargetFilter.test(changes, id(rows), cache)))
              .orElseGet(() -> present.rows().limit(0));
      Dataset<Row> inserted =
          changes
              .rows()
              .where(col(ChangeSet.ACTION).equalTo(ChangeSet.INSERT))
              .select(VersionColumns.ID);
      append(step, present.with(replaced), inserted, changes.tasks());
    }
  }

  /**
   * Adds a step for any changes that followed the newest, and goes on from the one that leads to
   * the present, if there is any.
   */
  private void fromThePresent(Consumer<Optional<RevisionStep>> next) {
    Optional<RevisionStep> newest = table.newest();
    Optional<RevisionStep> last = newest.flatMap(this::toThePresent);
    if (newest.isPresent() && last.isEmpty()) {
      if (warn == null) {
        return;
      }
      warn.accept(
          "version %d of the table can no longer be read, and what has changed since was not kept. The revisions begin anew."
              .formatted(newest.get().version()));
    }
    next.accept(last);
  }

  private Optional<RevisionStep> toThePresent(RevisionStep last) {
    return versions
        .changesAfter(last.version())
        .flatMap(
            changes ->
                changes.isEmpty()
                    ? Optional.of(last)
                    : versions.before(changes).map(it -> compare(last, it, changes)));
  }

  private RevisionStep compare(RevisionStep last, PastRows before, List<Commit> changes) {
    SparkSession spark = state.table().spark();
    try (LoadCache cache = new LoadCache(spark)) {
      RevisionStep step =
          step(
                  Optional.of(last),
                  newAttempt(),
                  changes.get(0).at(),
                  changes.get(changes.size() - 1).at(),
                  new Dimension(job, last.version(), before.rows()).survey(0).highestKey(),
                  before.columns().values())
              .ofOtherWrites();
      VersionDifference difference = new VersionDifference(job, before, versions.present(), cache);
      PastRows replaced = ErasedCells.hide(state, difference.replaced());
      append(step, replaced, difference.added(), spark.sparkContext().defaultParallelism());
      return step;
    }
  }

  /** A step to the present state. */
  private RevisionStep step(
      Optional<RevisionStep> last,
      String attempt,
      Instant until,
      Instant settled,
      long highestKey,
      Collection<PastColumn> columns) {
    List<LedgerEntry> loads =
        state.history().commits().stream().filter(it -> it.work() != null).toList();
    return new RevisionStep(
        attempt,
        last.map(RevisionStep::attempt).orElse(null),
        loads.isEmpty() ? attempt : loads.get(loads.size() - 1).attempt(),
        state.history().generation(),
        versions.head(),
        since(last),
        until,
        settled,
        Math.max(highestKey, last.map(RevisionStep::highestKey).orElse(0L)),
        last.filter(RevisionStep::irregular).isPresent(),
        List.copyOf(columns));
  }

  private Instant since(Optional<RevisionStep> last) {
    return last.map(RevisionStep::settled).orElseGet(versions::presentSince);
  }

  private void append(RevisionStep step, PastRows replaced, Dataset<Row> added, int files) {
    Dataset<Row> rows = replaced.rows();
    Column id = id(rows);
    Column knownFrom = whenWritten(rows.schema());
    if (step.irregular()) {
      rows = rows.join(broughtBack(), id.equalTo(col(ID)), "left");
      knownFrom = greatest(knownFrom, col(BACK_SINCE));
    }
    Dataset<Row> absent =
        added.toDF(ID).where(not(coalesce(col(ID).gt(step.highestKey()), lit(false))));
    table.append(
        step,
        Optional.of(new RevisionsTable.StepRows(replaced.with(rows), id, knownFrom, absent)),
        files);
  }

  /** When the load that a row names was committed. */
  private Column whenWritten(StructType schema) {
    Column[] times = new Column[Math.toIntExact(state.ledger().nextLoadId())];
    Arrays.fill(times, lit(null).cast(TimestampType));
    state.history().entries().stream()
        .filter(it -> it.work() != null)
        .forEach(it -> times[(int) it.loadId()] = lit(it.committedAt()));
    return ColumnNames.find(schema, Layout.LOAD_ID).isPresent()
        ? get(array(times), col(Layout.LOAD_ID).cast(IntegerType))
        : times[0];
  }

  /** By surrogate key, when an undo or another writer last changed its row. No load id tells. */
  private Dataset<Row> broughtBack() {
    return table
        .store()
        .read()
        .where(col(RevisionsTable.REPLACED_BY).isNull())
        .groupBy(col(RevisionsTable.ID).as(ID))
        .agg(max(RevisionsTable.KNOWN_TO).as(BACK_SINCE));
  }

  private Column id(Dataset<Row> rows) {
    return new LayoutCodec(job, rows.schema()).id();
  }

  private static String newAttempt() {
    return UUID.randomUUID().toString();
  }
}
