package dev.varve.internal.load;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.erase.ErasureRepair;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.source.JobSources;
import dev.varve.internal.source.pending.PendingInputs;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.job.Job;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Works through a job's pending inputs, oldest first, in as few loads as their size allows. */
public final class Backlog {

  /** The most bytes of snapshots that one load takes, unless those of one as-of have more. */
  public static final String GROUP_BYTES = "spark.varve.backfill.bytes";

  private static final long DEFAULT_GROUP_BYTES = 256L << 20;

  /** Every flagged member meets every snapshot of its load, so their number is bounded too. */
  private static final int MOST_SNAPSHOTS = 400;

  private static final int MOST_NAMED = 10;
  private static final int NO_LIMIT = Integer.MAX_VALUE;

  private final SparkSession spark;
  private final Job job;
  private final JobSources sources;
  private final LoadOptions options;
  private final List<Input> pending = new ArrayList<>();
  private final List<Input> skipped = new ArrayList<>();
  private final Set<Input> groupStarts;

  /** These two go with the first load. */
  private final List<Input> alreadyLoaded = new ArrayList<>();

  private final List<String> warnings = new ArrayList<>();

  /** How many inputs the ledger had when the sources were listed. */
  private final int recordedBefore;

  /** The state that the sources were listed against, until a load has used it. */
  private Optional<DimensionState> fresh;

  private final Instant asOf;
  private DueRanges due;
  private Instant began = Instant.now();

  /**
   * Opens the dimension, and finds what is pending. That is done once, so that "now" stays the same
   * in every attempt.
   */
  public static Backlog find(SparkSession spark, Job job, JobSources sources, LoadOptions options) {
    return new Backlog(spark, job, sources, options);
  }

  private Backlog(SparkSession spark, Job job, JobSources sources, LoadOptions options) {
    this.spark = spark;
    this.job = job;
    this.sources = sources;
    this.options = options;
    DimensionState state = open();
    fresh = Optional.of(state);
    asOf = options.asOfOrNow();
    due = DueRanges.at(asOf, state);
    recordedBefore = state.history().recorded().size();

    PendingInputs found =
        sources.search(options, state.history().recorded(), state.history().applied(), due.since());
    ChangeFiles changeFiles = new ChangeFiles(spark, sources, state.shape());
    PreviousLoader.Split split =
        PreviousLoader.of(job, state)
            .map(it -> it.split(found.pending(), options, changeFiles))
            .orElse(new PreviousLoader.Split(List.of(), found.pending()));

    pending.addAll(split.rest());
    skipped.addAll(found.skipped());
    skipped.addAll(split.beforeAdoption());
    alreadyLoaded.addAll(found.alreadyLoaded());
    warnOf(found, split.beforeAdoption());
    groupStarts = options.dryRun() ? Set.of() : new ChangeGroups(job, changeFiles).starts(pending);
  }

  private DimensionState open() {
    return ErasureRepair.openAndMend(spark, job, options.dryRun());
  }

  private void warnOf(PendingInputs found, List<Input> old) {
    found.notReady().stream().limit(MOST_NAMED).forEach(warnings::add);
    warnings.addAll(found.remarks());
    if (!found.unmatched().isEmpty()) {
      warnings.add(
          "passed over, as the source's path does not match: %s. Rename what is to be loaded, or widen the path with *."
              .formatted(someOf(found.unmatched())));
    }
    if (!old.isEmpty()) {
      warnings.add(
          "skipped, as loaded before the adoption: %s. If one was not, load its date with LoadOptions.asOf DATE and LoadOptions.force, or copy an undated file to a new name."
              .formatted(someOf(old.stream().map(Input::name).toList())));
    }
  }

  /** The last names, which are the newest as a rule. */
  private static String someOf(List<String> names) {
    int others = Math.max(0, names.size() - MOST_NAMED);
    return String.join(", ", names.subList(others, names.size()))
        + (others == 0 ? "" : " and " + others + " more");
  }

  /** Loads group after group. Of a group that is refused, what comes before the fault is loaded. */
  public List<LoadReport> work() {
    List<LoadReport> reports = new ArrayList<>();
    int mostInputs = NO_LIMIT;
    while (reports.isEmpty() || !pending.isEmpty() || !skipped.isEmpty()) {
      try {
        reports.add(done(loadNext(mostInputs)));
        mostInputs = NO_LIMIT;
      } catch (RefusedException e) {
        mostInputs = soundPartOrThrow(group(mostInputs), e);
      }
    }
    return List.copyOf(reports);
  }

  private LoadReport loadNext(int mostInputs) {
    return Retries.run(() -> tryNext(mostInputs));
  }

  private LoadReport tryNext(int mostInputs) {
    DimensionState state = fresh.orElseGet(this::open);
    fresh = Optional.empty();
    // Another process may have loaded some meanwhile. Doing so again could undo a correction.
    Set<Object> meanwhile =
        state.history().recorded().stream()
            .skip(recordedBefore)
            .map(this::identity)
            .collect(toSet());
    pending.removeIf(input -> input.due() == null && meanwhile.contains(identity(input)));
    dropSettled(state);

    List<Input> inputs = group(mostInputs);
    if (inputs.isEmpty() && skipped.isEmpty() && !state.lacksUnknownMember()) {
      return new Load(job, state, inputs, List.of(), options, began).nothingToDo();
    }
    if (inputs.isEmpty() && state.dimension().isEmpty()) {
      throw new RefusedException(
          job.name()
              + " has no table yet to record a skipped file in. Pass LoadOptions.skip again when there is a file to load.");
    }
    if (!options.force()) {
      new RetractionCheck(job, state, sources, options).refuseAmong(inputs);
    }
    List<Input> recordOnly = new ArrayList<>(nextSkipped());
    if (meanwhile.isEmpty()) { // Else these may no longer be what its name held last.
      alreadyLoaded.stream().limit(ChangeFiles.most(spark)).forEach(recordOnly::add);
    }
    Load load = new Load(job, state, inputs, List.copyOf(recordOnly), options, began);
    return inputs.isEmpty()
        ? load.execute()
        : load.execute(shape -> sources.read(inputs, shape, !options.force()));
  }

  private void dropSettled(DimensionState state) {
    due = DueRanges.at(asOf, state);
    pending.removeIf(due::isSettled);
  }

  /** Two runs date one file differently, unless they are given the time. */
  private Object identity(Input input) {
    return input.digest() == null || options.asOf() != null
        ? input
        : List.of(input.kind(), input.name(), input.digest());
  }

  /** A view of the first skipped files: no more than a load may have, as its entry lists them. */
  private List<Input> nextSkipped() {
    return options.dryRun()
        ? skipped
        : skipped.subList(0, Math.min(skipped.size(), ChangeFiles.most(spark)));
  }

  /**
   * The inputs of the next load. Changes start with the last snapshots, and a dry run takes all.
   * Timelines go one by one.
   */
  private List<Input> group(int mostInputs) {
    long budget = ScopedConf.number(spark, GROUP_BYTES, DEFAULT_GROUP_BYTES);
    int count = 0;
    for (Input input : pending) {
      if (input.kind() == Input.Kind.SNAPSHOT) {
        budget -= input.size();
        // In two loads, a member that moves between scopes would count as closed and as new.
        boolean newTime = count > 0 && !input.asOf().equals(pending.get(count - 1).asOf());
        if (newTime && !options.dryRun() && (budget < 0 || count >= MOST_SNAPSHOTS)) {
          break;
        }
      } else if (count > 0
          && (input.kind() == Input.Kind.TIMELINES || groupStarts.contains(input))) {
        break;
      }
      count++;
    }
    return List.copyOf(pending.subList(0, Math.min(count, mostInputs)));
  }

  /**
   * How many inputs of a refused group to try by themselves, since those before the one at fault
   * are to be loaded. Where the refusal does not say which that is, halving finds it.
   */
  private int soundPartOrThrow(List<Input> refused, RefusedException refusal) {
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
    List<Input> planned = options.dryRun() ? List.copyOf(pending) : List.of();
    pending.subList(0, load.inputs().size()).clear();
    if (options.dryRun() && !pending.isEmpty()) {
      warnings.add(
          "only the first input is planned, as each builds on the one before. These follow: %s."
              .formatted(someOf(pending.stream().map(Input::name).toList())));
      pending.clear();
    } else if (load.loadId() != null && !due.since().isEmpty()) {
      fresh = Optional.of(Retries.run(this::open));
      dropSettled(fresh.get());
    }
    if (pending.isEmpty()) {
      warnings.addAll(due.warnings(planned));
    }
    LoadReport report = load.warning(warnings);
    options.listener().loaded(report);
    nextSkipped().clear();
    alreadyLoaded.clear();
    warnings.clear();
    began = Instant.now();
    return report;
  }
}
