package dev.varve;

import dev.varve.job.Job;
import dev.varve.ledger.State;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.Observations;
import dev.varve.model.RefusedException;
import dev.varve.model.Shape;
import dev.varve.source.Sources;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Works through a job's pending inputs, oldest first, in as few loads as their size allows. */
final class Backlog {

  /** The most bytes of snapshots that one load takes, unless one alone is larger. */
  static final String GROUP_BYTES = "spark.varve.backfill.bytes";

  private static final long DEFAULT_GROUP_BYTES = 256L << 20;

  /** Every flagged member meets every snapshot of its load, so their number is bounded too. */
  private static final int MOST_SNAPSHOTS = 400;

  private final SparkSession spark;
  private final Job job;
  private final Sources sources;
  private final LoadOptions options;
  private final List<LoadReport> reports = new ArrayList<>();

  /** Null until the sources are listed, which is done once, so that "now" stays the same. */
  private @Nullable List<Input> pending;

  private List<Input> skipped = List.of();

  Backlog(SparkSession spark, Job job, Sources sources, LoadOptions options) {
    this.spark = spark;
    this.job = job;
    this.sources = sources;
    this.options = options;
  }

  List<LoadReport> work() {
    int most = Integer.MAX_VALUE;
    while (pending == null || !pending.isEmpty()) {
      int limit = most;
      try {
        done(Attempts.run(() -> next(limit)));
        most = Integer.MAX_VALUE;
      } catch (RefusedException e) {
        most = soundPart(group(limit), e);
      }
    }
    return List.copyOf(reports);
  }

  private LoadReport next(int limit) {
    Instant began = Instant.now();
    State state = State.open(spark, job);
    List<Input> loaded = state.ledger().loaded();
    if (pending == null) {
      list(loaded);
    } else {
      // Another process may have loaded some meanwhile. Doing so again could undo a correction.
      pending = pending.stream().filter(input -> !loaded.contains(input)).toList();
    }
    List<Input> inputs = group(limit);
    if (inputs.isEmpty() && (skipped.isEmpty() || state.dimension().isEmpty())) {
      return nothingToDo(state, began);
    }
    return new Load(job, state, inputs, skipped, options, began)
        .execute(shape -> read(inputs, shape));
  }

  private Observations read(List<Input> inputs, Shape shape) {
    return inputs.isEmpty() ? Observations.none(spark, shape) : sources.read(inputs, shape);
  }

  private void list(List<Input> loaded) {
    List<Input> found = sources.pending(options, loaded);
    skipped = found.stream().filter(input -> options.skip().contains(date(input))).toList();
    for (LocalDate date : options.skip()) {
      if (skipped.stream().noneMatch(input -> date(input).equals(date))
          && loaded.stream().noneMatch(input -> date(input).equals(date))) {
        throw new InvalidJobException(
            "--skip " + date + ": " + job.name() + " has no file of that date.");
      }
    }
    pending = found.stream().filter(input -> !skipped.contains(input)).toList();
  }

  private LocalDate date(Input input) {
    return LocalDate.ofInstant(input.asOf(), job.timezone());
  }

  /** The inputs of the next load. Changes go with the last snapshots, and a dry run takes all. */
  private List<Input> group(int limit) {
    List<Input> all = pending == null ? List.of() : pending;
    long budget = Long.parseLong(spark.conf().get(GROUP_BYTES, Long.toString(DEFAULT_GROUP_BYTES)));
    int count = 0;
    for (Input input : all) {
      if (input.kind() == Input.Kind.SNAPSHOT) {
        budget -= input.size();
        if (count > 0 && !options.dryRun() && (budget < 0 || count == MOST_SNAPSHOTS)) {
          break;
        }
      }
      count++;
    }
    return all.subList(0, Math.min(count, limit));
  }

  /**
   * How many inputs of a refused group to try by themselves, since those before the one at fault
   * are to be loaded. Where the refusal does not say which that is, halving finds it.
   */
  private int soundPart(List<Input> refused, RefusedException refusal) {
    List<Input> snapshots =
        refused.stream().filter(it -> it.kind() == Input.Kind.SNAPSHOT).toList();
    Optional<Instant> atFault = refusal.snapshot();
    long sound =
        atFault.isPresent()
            ? snapshots.stream().filter(it -> it.asOf().isBefore(atFault.get())).count()
            : snapshots.size() < refused.size() ? snapshots.size() : snapshots.size() / 2;
    if (sound == 0 || sound == refused.size() || options.dryRun()) {
      throw refusal;
    }
    return (int) sound;
  }

  private void done(LoadReport report) {
    reports.add(report);
    options.listener().loaded(report);
    skipped = List.of();
    pending = pending == null ? List.of() : pending.subList(report.inputs().size(), pending.size());
  }

  private LoadReport nothingToDo(State state, Instant began) {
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
        List.of());
  }
}
