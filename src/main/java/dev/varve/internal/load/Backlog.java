package dev.varve.internal.load;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.erase.ErasureRepair;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.source.JobSources;
import dev.varve.internal.source.pending.PendingInputs;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.job.Job;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Works through a job's pending inputs, oldest first, in as few loads as their size allows. */
public final class Backlog {

  /** The most bytes of snapshots that one load takes, unless one alone is larger. */
  public static final String GROUP_BYTES = "spark.varve.backfill.bytes";

  private static final long DEFAULT_GROUP_BYTES = 256L << 20;

  /** Every flagged member meets every snapshot of its load, so their number is bounded too. */
  private static final int MOST_SNAPSHOTS = 400;

  private static final int MOST_NAMED = 10;

  private final SparkSession spark;
  private final Job job;
  private final JobSources sources;
  private final LoadOptions options;
  private final List<Input> pending;
  private final List<Input> skipped;
  private final Set<Input> groupStarts;

  /** These two go with the first load. */
  private List<Input> repeats;

  private List<String> warnings;

  /** How many inputs the ledger had when the sources were listed. */
  private final int loadedBefore;

  /** The state that the sources were listed against, until a load has used it. */
  private Optional<DimensionState> fresh;

  private Instant began = Instant.now();

  /** Lists the sources. That is done once, so that "now" stays the same in every attempt. */
  public Backlog(SparkSession spark, Job job, JobSources sources, LoadOptions options) {
    this.spark = spark;
    this.job = job;
    this.sources = sources;
    this.options = options;
    DimensionState state = ErasureRepair.open(spark, job, options.dryRun());
    List<Input> loaded = state.history().loaded();
    PendingInputs found = sources.search(options, loaded, state.history().applied());
    ChangeFiles reader = new ChangeFiles(spark, sources, state.shape());
    PreviousLoader.Split split =
        PreviousLoader.of(job, state)
            .map(it -> it.split(found.pending(), options, reader))
            .orElse(new PreviousLoader.Split(List.of(), found.pending()));
    List<Input> old = split.applied();
    pending = new ArrayList<>(split.rest());
    skipped = new ArrayList<>(found.skipped());
    skipped.addAll(old);
    repeats = found.repeats();
    warnings = warnings(found, old);
    groupStarts = options.dryRun() ? Set.of() : new ChangeGroups(job, reader).starts(pending);
    loadedBefore = loaded.size();
    fresh = Optional.of(state);
  }

  private static List<String> warnings(PendingInputs found, List<Input> old) {
    List<String> warnings = new ArrayList<>(found.notReady().stream().limit(MOST_NAMED).toList());
    warnings.addAll(found.remarks());
    if (!found.passedOver().isEmpty()) {
      warnings.add(
          "passed over, as the source's path does not match: %s. Rename what is to be loaded, or widen the path with *."
              .formatted(someOf(found.passedOver())));
    }
    if (!old.isEmpty()) {
      warnings.add(
          "skipped, as loaded before the adoption: %s. If one was not, load its date with LoadOptions.asOf DATE and LoadOptions.force, or copy an undated file to a new name."
              .formatted(someOf(old.stream().map(Input::name).toList())));
    }
    return warnings;
  }

  /** The last names, which are the newest as a rule. */
  private static String someOf(List<String> names) {
    int others = Math.max(0, names.size() - MOST_NAMED);
    return String.join(", ", names.subList(others, names.size()))
        + (others == 0 ? "" : " and " + others + " more");
  }

  public List<LoadReport> work() {
    List<LoadReport> reports = new ArrayList<>();
    int most = Integer.MAX_VALUE;
    while (reports.isEmpty() || !pending.isEmpty() || !skipped.isEmpty()) {
      int limit = most;
      try {
        reports.add(done(Retries.run(() -> next(limit))));
        most = Integer.MAX_VALUE;
      } catch (RefusedException e) {
        most = soundPart(group(limit), e);
      }
    }
    return List.copyOf(reports);
  }

  private LoadReport next(int limit) {
    DimensionState state = fresh.orElseGet(() -> ErasureRepair.open(spark, job, options.dryRun()));
    fresh = Optional.empty();
    // Another process may have loaded some meanwhile. Doing so again could undo a correction.
    Set<Object> meanwhile =
        state.history().loaded().stream().skip(loadedBefore).map(this::identity).collect(toSet());
    pending.removeIf(input -> meanwhile.contains(identity(input)));

    List<Input> inputs = group(limit);
    if (inputs.isEmpty() && skipped.isEmpty() && !state.lacksUnknownMember()) {
      return nothingToDo(state);
    }
    if (inputs.isEmpty() && state.dimension().isEmpty()) {
      throw new RefusedException(
          job.name()
              + " has no table yet to record a skipped file in. Pass LoadOptions.skip again when there is a file to load.");
    }
    if (!options.force()) {
      new RetractionCheck(job, state, sources).refuseAmong(inputs);
    }
    List<Input> passed = new ArrayList<>(nextSkipped());
    if (meanwhile.isEmpty()) { // Else a repeat may no longer be what its name held last.
      repeats.stream().limit(ChangeFiles.most(spark)).forEach(passed::add);
    }
    Load load = new Load(job, state, inputs, List.copyOf(passed), options, began);
    return inputs.isEmpty() ? load.execute() : load.execute(shape -> sources.read(inputs, shape));
  }

  /** Two runs date one file differently, unless they are given the time. */
  private Object identity(Input input) {
    return input.digest() == null || options.asOf() != null
        ? input
        : List.of(input.kind(), input.name(), input.digest());
  }

  /** As many as a ledger entry should hold. */
  private List<Input> nextSkipped() {
    return options.dryRun()
        ? skipped
        : skipped.subList(0, Math.min(skipped.size(), ChangeFiles.most(spark)));
  }

  /**
   * The inputs of the next load. Changes start with the last snapshots, and a dry run takes all.
   */
  private List<Input> group(int limit) {
    long budget = ScopedConf.number(spark, GROUP_BYTES, DEFAULT_GROUP_BYTES);
    int count = 0;
    for (Input input : pending) {
      if (input.kind() == Input.Kind.SNAPSHOT) {
        budget -= input.size();
        if (count > 0 && !options.dryRun() && (budget < 0 || count == MOST_SNAPSHOTS)) {
          break;
        }
      } else if (count > 0 && groupStarts.contains(input)) {
        break;
      }
      count++;
    }
    return List.copyOf(pending.subList(0, Math.min(count, limit)));
  }

  /**
   * How many inputs of a refused group to try by themselves, since those before the one at fault
   * are to be loaded. Where the refusal does not say which that is, halving finds it.
   */
  private int soundPart(List<Input> refused, RefusedException refusal) {
    List<Input> snapshots =
        refused.stream().filter(it -> it.kind() == Input.Kind.SNAPSHOT).toList();
    long sound =
        refusal
            .snapshot()
            .map(atFault -> snapshots.stream().filter(it -> it.asOf().isBefore(atFault)).count())
            .orElse(
                snapshots.isEmpty() || snapshots.equals(refused)
                    ? half(refused)
                    : snapshots.size());
    if (sound == 0 || sound == refused.size() || options.dryRun()) {
      throw refusal;
    }
    return (int) sound;
  }

  /** Inputs of one as-of stay together: which of them is first says nothing. */
  private static long half(List<Input> inputs) {
    int[] cuts =
        IntStream.range(1, inputs.size())
            .filter(i -> !inputs.get(i).asOf().equals(inputs.get(i - 1).asOf()))
            .toArray();
    return cuts.length == 0 ? 0 : cuts[cuts.length / 2];
  }

  private LoadReport done(LoadReport load) {
    LoadReport report = load.warning(warnings);
    options.listener().loaded(report);
    pending.subList(0, report.inputs().size()).clear();
    nextSkipped().clear();
    repeats = List.of();
    warnings = List.of();
    began = Instant.now();
    return report;
  }

  private LoadReport nothingToDo(DimensionState state) {
    Load.requireFit(state);
    if (!options.dryRun()) {
      state.ledger().catchUp();
    }
    return new LoadReport(
        job.name(),
        null,
        LoadReport.Status.UNCHANGED,
        null,
        List.of(),
        Counts.NONE,
        Map.of(),
        null,
        Duration.between(began, Instant.now()),
        List.of(),
        List.of());
  }
}
