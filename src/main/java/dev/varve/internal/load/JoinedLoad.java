package dev.varve.internal.load;

import dev.varve.internal.erase.ErasureRepair;
import dev.varve.internal.join.Joining;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.revisions.Revisions;
import dev.varve.internal.source.JobSources;
import dev.varve.internal.spark.JobLabel;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.table.DeltaSettings;
import dev.varve.job.Job;
import dev.varve.model.ConflictException;
import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Brings a joined dimension up to its inputs: one load of timelines, and then their erasures. */
public final class JoinedLoad {
  private final SparkSession spark;
  private final Job job;
  private final LoadOptions options;
  private final List<LoadReport> reports = new ArrayList<>();
  private final Instant began = Instant.now();

  public JoinedLoad(SparkSession spark, Job job, LoadOptions options) {
    if (options.source() != null || !options.skip().isEmpty()) {
      throw new InvalidJobException(
          "%s is joined and reads no files, so it takes neither LoadOptions.source nor LoadOptions.skip. Pass that to the input's job."
              .formatted(job.name()));
    }
    this.spark = spark;
    this.job = job;
    this.options = options;
  }

  public List<LoadReport> work() {
    return Retries.run(this::attempt);
  }

  private List<LoadReport> attempt() {
    // The inputs are opened last, so they are never older than what the table shows.
    DimensionState state = ErasureRepair.openAndMend(spark, job, options.dryRun());
    Joining join = new Joining(spark, job);
    if (!join.unloaded().isEmpty()) {
      done(waitingFor(join.unloaded(), state));
      return List.copyOf(reports);
    }
    boolean erases = join.owesErasure(state);
    try (ScopedConf unused =
            DeltaSettings.forRows(spark, join.rows() + state.history().lastKnownRows());
        LoadCache cache = new LoadCache(spark)) {
      LoadReport report = loadPending(join, state, cache);
      done(erases ? report.warning(join.erasureWarnings(state)) : report);
      if (erases && !options.dryRun()) {
        DimensionState loaded =
            report.deltaVersion() == null ? state : reopen(report.deltaVersion());
        options.listener().step("erasing");
        JobLabel.during(spark, job.name(), "erasing", () -> join.erase(loaded, cache));
        Revisions.catchUp(spark, job); // No later comparison may reach back across it.
      }
    }
    return List.copyOf(reports);
  }

  private LoadReport loadPending(Joining join, DimensionState state, LoadCache cache) {
    Optional<Dataset<Row>> ranges =
        JobLabel.during(
            spark, job.name(), "finding touched members", () -> join.pending(state, cache));
    if (ranges.isEmpty()) {
      Load idle = load(state, List.of());
      return state.lacksUnknownMember() ? idle.execute() : idle.nothingToDo();
    }
    List<Input> cursor = join.cursor();
    // After an undo in an input it must not pass for older than one of the table's columns.
    Instant asOf =
        Stream.concat(cursor.stream(), state.history().applied().stream())
            .map(Input::asOf)
            .max(Comparator.naturalOrder())
            .orElseThrow();
    Input all = Input.named(Input.Kind.TIMELINES, "the join", asOf);
    return load(state, cursor)
        .execute(shape -> new JobSources(spark, spark, job).read(ranges.get(), all, shape));
  }

  private Load load(DimensionState state, List<Input> inputs) {
    return new Load(job, state, inputs, List.of(), options, began);
  }

  /** After another writer's load the table may hold values that these inputs do not have yet. */
  private DimensionState reopen(long version) {
    DimensionState state = DimensionState.open(spark, job);
    if (!state.table().log().keepsRows(version + 1, state.requireDimension().version())) {
      throw new ConflictException(
          "Another writer changed " + state.table().name() + " before an erasure reached it.");
    }
    return state;
  }

  private LoadReport waitingFor(List<String> inputs, DimensionState state) {
    String problem =
        "%s joins what has no table yet: %s. Load that first, or load the whole folder."
            .formatted(job.name(), String.join(", ", inputs));
    if (!options.dryRun()) {
      throw new RefusedException(problem);
    }
    return load(state, List.of()).nothingToDo().warning(List.of(problem));
  }

  /** When only the erasure is tried again, the load has been reported. */
  private void done(LoadReport report) {
    if (reports.isEmpty() || report.loadId() != null) {
      reports.add(report);
      options.listener().loaded(report);
    }
  }
}
