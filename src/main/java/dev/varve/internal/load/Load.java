package dev.varve.internal.load;

import dev.varve.internal.ledger.Attempt;
import dev.varve.internal.ledger.Definition;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.ErasedOrder;
import dev.varve.internal.ledger.EventsCheck;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.LoadRecord;
import dev.varve.internal.ledger.PostCommitSteps;
import dev.varve.internal.ledger.RejectsTable;
import dev.varve.internal.lookup.UnknownMemberWrite;
import dev.varve.internal.plan.Plan;
import dev.varve.internal.plan.Planner;
import dev.varve.internal.revisions.Revisions;
import dev.varve.internal.schema.LoadRequest;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.source.pending.ExportOrder;
import dev.varve.internal.source.shape.KnownKeys;
import dev.varve.internal.spark.JobLabel;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.table.DeltaSettings;
import dev.varve.internal.table.DimensionWriter;
import dev.varve.internal.table.DryRunSamples;
import dev.varve.internal.table.LocationCheck;
import dev.varve.internal.table.PropertyCheck;
import dev.varve.job.Job;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.LoadReport.Status;
import dev.varve.model.PastLoad;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * One load: observations in, one commit out.
 *
 * @param skipped files to record in the ledger, but not load
 */
public record Load(
    Job job,
    DimensionState state,
    List<Input> inputs,
    List<Input> skipped,
    LoadOptions options,
    Instant began) {

  /** A file of this many bytes holds few enough rows for one task. */
  private static final long FEW_BYTES = 1 << 20;

  /** For a load without inputs, which records skipped files or writes the unknown member. */
  public LoadReport execute() {
    return execute(shape -> SourceBatch.none(spark(), shape));
  }

  public LoadReport execute(Function<Shape, SourceBatch> source) {
    EventsCheck eventsCheck = requireFit(state);
    // A newer one may have been loaded since these inputs were found.
    new ExportOrder(job, options, state.history().applied()).refuseOlderAmong(inputs);
    TableTotals before = state.totals();
    boolean fewRows = smallInputs() && ScopedConf.areFew(spark(), before.rows());
    try (ScopedConf unused = DeltaSettings.forFewRows(spark(), fewRows);
        LoadCache cache = new LoadCache(spark());
        JobLabel label = new JobLabel(spark(), job.name())) {
      announce("reading", label);
      SourceBatch batch = read(source, cache);

      announce("comparing", label);
      Plan plan = compare(batch, before, cache);
      LoadRecord work = describe(plan, batch.progress().advance(inputs));
      DimensionWriter writer = writerWithRoomFor(plan);
      List<String> doubts = new ArrayList<>(batch.progress().warnings());
      doubts.addAll(EventsCheck.doubts(state.history(), plan.earliest()));
      doubts.addAll(plan.warnings());
      if (options.dryRun()) {
        return report(work, null, DryRunSamples.of(writer.encode(plan.changes()))).warning(doubts);
      }

      announce("writing", label);
      PostCommitSteps afterCommit = new PostCommitSteps();
      LedgerEntry entry =
          commit(
              work,
              plan,
              attempt -> {
                appendEventsAndRejects(plan, attempt);
                new Revisions(job, state, doubts::add)
                    .keep(plan.changes(), before.highestKey(), attempt);
                writer.write(
                    plan.changes(), mostRows(plan), attempt.tag(), batch.inputsUnchanged());
              },
              afterCommit);
      afterCommit.run(
          () -> eventsCheck.leaveReceipt(entry),
          "The check of the events could not be noted, which only slows the next load.");
      return report(work, entry, List.of()).warning(doubts).warning(afterCommit.warnings());
    }
  }

  /** For a run that finds nothing pending. */
  LoadReport nothingToDo() {
    requireFit(state);
    List<String> warnings = new ArrayList<>();
    if (!options.dryRun()) {
      state.ledger().catchUp();
      new Revisions(job, state, warnings::add).catchUp();
    }
    return new LoadReport(
        job.name(),
        null,
        Status.UNCHANGED,
        null,
        List.of(),
        Counts.NONE,
        Map.of(),
        null,
        Duration.between(began, Instant.now()),
        List.of(),
        warnings);
  }

  private void announce(String step, JobLabel label) {
    options.listener().step(step);
    label.set(step);
  }

  /** Refuses a table or a sibling that is not as the job and the ledger say. */
  private static EventsCheck requireFit(DimensionState state) {
    if (state.dimension().isPresent()) {
      PropertyCheck.require(state.table());
    } else {
      LocationCheck.requireOwnFolders(state.table());
    }
    return new EventsCheck(state.table(), state.ledger()).require();
  }

  private SourceBatch read(Function<Shape, SourceBatch> source, LoadCache cache) {
    SourceBatch read = source.apply(state.shape());
    cache.onClose(read::close);
    boolean accentsApart = state.history().hasForeignPast();
    return KnownKeys.match(
        job, read, state.dimension().map(it -> it.versions(read.shape())), accentsApart, cache);
  }

  private Plan compare(SourceBatch batch, TableTotals before, LoadCache cache) {
    StoredDimension stored = state.stored(batch.shape(), before);
    Plan plan =
        new Planner(spark(), job, stored, state.ledger().nextLoadId(), cache)
            .plan(batch, new LoadRequest(inputs, state.history().recorded(), options));
    boolean provisional = inputs.isEmpty() && state.shape().provisional();
    return new UnknownMemberWrite(job, state, provisional).addTo(plan);
  }

  private DimensionWriter writerWithRoomFor(Plan plan) {
    DimensionWriter writer =
        new DimensionWriter(
            state.table(), job, state.dimension(), false, state.history().isAdopted());
    writer.checkRoom(plan.changes(), plan.totals().highestKey());
    return writer;
  }

  private SparkSession spark() {
    return state.table().spark();
  }

  private boolean smallInputs() {
    return inputs.stream().allMatch(input -> input.size() > 0)
        && inputs.stream().mapToLong(Input::size).sum() <= FEW_BYTES;
  }

  private LoadRecord describe(Plan plan, List<Input> read) {
    return new LoadRecord(
        PastLoad.Action.LOAD,
        read,
        skipped,
        plan.counts(),
        plan.changesByColumn(),
        plan.newestEvent(),
        plan.totals(),
        Definition.of(job, plan.debuts(), state.definition()),
        List.of(),
        List.of(),
        plan.coverage());
  }

  /**
   * The sibling tables come first: their rows count only once the dimension's commit names them.
   */
  private LedgerEntry commit(
      LoadRecord work, Plan plan, Consumer<Attempt> write, PostCommitSteps afterCommit) {
    try (ScopedConf unused = DeltaSettings.forRows(spark(), mostRows(plan))) {
      LedgerEntry entry = state.ledger().commit(work, write, afterCommit);
      dropRejectsOfOtherAttempts(entry, afterCommit);
      return entry;
    }
  }

  private static long mostRows(Plan plan) {
    return plan.totals().rows() + plan.changes().removes();
  }

  private void appendEventsAndRejects(Plan plan, Attempt attempt) {
    plan.events()
        .map(new ErasedOrder(state)::withhold)
        .map(them -> EventsTable.byColumnIds(them, state.lineage(), attempt.loadId()))
        .ifPresent(them -> EventsTable.of(state.table()).append(them, attempt));
    plan.rejects().ifPresent(them -> RejectsTable.of(state.table()).append(them, attempt));
  }

  private void dropRejectsOfOtherAttempts(LedgerEntry entry, PostCommitSteps afterCommit) {
    if (job.badRows() == Job.BadRows.QUARANTINE) {
      RejectsTable rejects = RejectsTable.of(state.table());
      afterCommit.run(
          () -> rejects.dropOtherAttempts(state.table(), state.history(), entry),
          "Rejects that failed tries may have left in %s could not be deleted. The next load tries again."
              .formatted(rejects.store().name()));
    }
  }

  private LoadReport report(
      LoadRecord work, @Nullable LedgerEntry entry, List<Map<String, @Nullable String>> samples) {
    return new LoadReport(
        job.name(),
        entry == null ? null : entry.loadId(),
        entry == null ? Status.PLANNED : work.counts().quiet() ? Status.UNCHANGED : Status.LOADED,
        work.asOf(),
        work.inputs(),
        work.counts(),
        work.changesByColumn(),
        entry == null ? null : entry.deltaVersion(),
        Duration.between(began, Instant.now()),
        samples,
        List.of());
  }
}
