package dev.varve.internal.source.pending;

import static dev.varve.internal.source.pending.InputHistory.last;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.source.JobSources;
import dev.varve.internal.source.delta.ChangeFeed;
import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.files.PathPattern;
import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.Input.Kind;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** Decides what a run has to load, from what the sources hold and what the ledger remembers. */
public final class PendingSearch {

  private final SparkSession caller;
  private final SparkSession spark;
  private final Job job;
  private final LoadOptions options;
  private final InputHistory history;
  private final Instant asOf;
  private final FileListing listing;
  private final SnapshotTimes times;
  private final CandidateSearch candidates;
  private final SnapshotReadiness readiness;
  private final NewInputFilter recognition;
  private final List<String> notReady = new ArrayList<>();
  private final List<String> remarks = new ArrayList<>();

  public PendingSearch(
      SparkSession caller, SparkSession spark, Job job, LoadOptions options, InputHistory history) {
    Configuration hadoop = SessionInternals.hadoopConf(spark);
    this.caller = caller;
    this.spark = spark;
    this.job = job;
    this.options = options;
    this.history = history;
    this.asOf = options.asOfOrNow();
    this.listing = new FileListing(hadoop);
    this.times = new SnapshotTimes(job, history);
    this.candidates = new CandidateSearch(caller, spark, options, history, listing, times);
    this.readiness = new SnapshotReadiness(history, options.force());
    this.recognition = new NewInputFilter(history, new FileDigests(spark, hadoop), options.force());
  }

  public PendingInputs inbox() {
    List<Input> found = inputs();
    List<Input> skipped = toSkip(found);
    Set<Input> left = Set.copyOf(skipped);
    List<Input> pending = found.stream().filter(it -> !left.contains(it)).toList();
    // Repeats are worth no commit of their own.
    List<Input> repeats = pending.isEmpty() || options.dryRun() ? List.of() : recognition.repeats();
    return new PendingInputs(pending, skipped, repeats, notReady, listing.passedOver(), remarks);
  }

  private List<Input> inputs() {
    Source snapshots = job.snapshots();
    Source changes = job.changes();
    String path = options.source();
    if (path != null) {
      if (snapshots != null && changes != null) {
        throw new InvalidJobException(
            "LoadOptions.source replaces a job's only source, but %s has both snapshots and changes. Set the path in the job file instead."
                .formatted(job.name()));
      }
      Location given = new Location.Path(path, null, Map.of());
      return changes != null ? changes(changes, given) : snapshots(given);
    }
    Location snapshotsAt = snapshots == null ? null : snapshots.location();
    Location changesAt = changes == null ? null : changes.location();
    if (snapshotsAt == null && changesAt == null) {
      throw new InvalidJobException(
          "%s names no source. Give snapshots or changes a path, table, query or jdbc, or pass LoadOptions.source."
              .formatted(job.name()));
    }
    List<Input> inputs = new ArrayList<>();
    if (snapshotsAt != null) {
      inputs.addAll(snapshots(snapshotsAt));
    }
    if (changes != null && changesAt != null) {
      inputs.addAll(afterOlderSnapshot(changes(changes, changesAt), inputs));
    }
    return inputs;
  }

  /** A snapshot of now hides the changes of now, but must not hide those newer than its file. */
  private List<Input> afterOlderSnapshot(List<Input> changes, List<Input> snapshots) {
    Optional<Input> snapshot = last(snapshots, it -> it.asOf().equals(asOf) && it.modified() > 0);
    if (snapshot.isEmpty() || options.asOf() != null) {
      return changes;
    }
    return changes.stream()
        .map(
            it ->
                it.asOf().equals(asOf)
                        && (it.modified() == 0 || it.modified() > snapshot.get().modified())
                    ? it.withAsOf(asOf.plus(1, ChronoUnit.MICROS))
                    : it)
        .sorted(Comparator.comparing(Input::asOf))
        .toList();
  }

  /** For each date to skip, its snapshot, or if none is pending its change files. */
  private List<Input> toSkip(List<Input> pending) {
    List<Input> skipped = new ArrayList<>();
    for (LocalDate day : options.skip()) {
      List<Input> files = pending.stream().filter(it -> isDated(it, day)).toList();
      if (files.isEmpty() && history.recorded().stream().noneMatch(it -> isDated(it, day))) {
        throw new InvalidJobException(
            "LoadOptions.skip %s: %s has no file of that date in a {date} path."
                .formatted(day, job.name()));
      }
      files.stream().filter(it -> it.kind() == files.get(0).kind()).forEach(skipped::add);
    }
    return skipped;
  }

  private boolean isDated(Input input, LocalDate day) {
    Source source = input.kind() == Kind.SNAPSHOT ? job.snapshots() : job.changes();
    boolean dated =
        options.source() != null
            ? PathPattern.isDated(options.source())
            : source != null && JobSources.isDated(source);
    return dated && times.day(input.asOf()).equals(day);
  }

  private List<Input> snapshots(Location location) {
    if (location instanceof Location.Path path && PathPattern.isDated(path.path())) {
      return datedSnapshots(path.path());
    }
    if (options.source() != null) {
      return givenSnapshot(location);
    }
    Candidate found = candidates.whole(Kind.SNAPSHOT, location, asOf);
    List<Input> fresh = latestSnapshot(found);
    boolean changedSince =
        last(history.applied(), it -> true).filter(it -> it.kind() == Kind.CHANGES).isPresent();
    if (fresh.isEmpty() && notReady.isEmpty() && !found.looksKnown() && changedSince) {
      remarks.add(
          "%s was written again as it was, so the changes loaded since it stand. If it is a new export that overrides them, load it with LoadOptions.asOf TIME and LoadOptions.force."
              .formatted(found.input().name()));
    }
    return fresh;
  }

  private List<Input> datedSnapshots(String path) {
    List<Candidate> ready = ready(candidates.datedSnapshots(path, readiness::note));
    return recognition.newAmong(ready, it -> askedForAgain(), moves(path)).stream()
        // Loading an unchanged snapshot once more is how it gets to the time that the job now says.
        .map(
            it ->
                NewInputFilter.isAsBefore(it)
                    ? it.input().withAsOf(times.taken(times.day(it.input().asOf())))
                    : it.input())
        .toList();
  }

  private List<Input> givenSnapshot(Location location) {
    Candidate found = candidates.whole(Kind.SNAPSHOT, location, asOf);
    LocalDate day = times.day(asOf);
    Instant time = asOf.equals(times.midnight(day)) ? times.of(day, "") : asOf;
    return ifNew(
        found.with(found.input().withAsOf(time)),
        last(history.snapshots(), it -> it.asOf().equals(time))
            .filter(it -> it.name().equals(found.input().name())));
  }

  private List<Input> latestSnapshot(Candidate found) {
    Input input = found.input();
    Optional<Input> before = last(history.recorded(), it -> it.kind() == Kind.SNAPSHOT);
    if (options.asOf() != null || input.modified() == 0 || !times.goByModificationTime()) {
      refuseBackdating(List.of(input));
      return ifNew(found, before.filter(it -> !isOpaque(found)));
    }
    Instant written = Instant.ofEpochMilli(Math.min(input.modified(), asOf.toEpochMilli()));
    List<Input> fresh = ifNew(found.with(input.withAsOf(written)), before);
    Optional<Instant> newest = newest(history.snapshots(), fresh).filter(written::isBefore);
    if (!fresh.isEmpty() && newest.isPresent() && !options.force()) {
      throw new RefusedException(
          "%s was written at %s, which is its as-of, but a snapshot of %s is loaded already. Export it again; to load it as an old snapshot, use LoadOptions.force."
              .formatted(input.name(), written, newest.get()));
    }
    return fresh;
  }

  private List<Input> ifNew(Candidate found, Optional<Input> before) {
    // The last snapshot may have lain elsewhere. Then only a digest, if it has one, can tell.
    Input last =
        before
            .map(
                it ->
                    it.digest() == null || it.name().equals(found.input().name())
                        ? it
                        : Input.named(it.kind(), it.name(), it.asOf()).withDigest(it.digest()))
            .orElse(null);
    List<Candidate> ready = ready(List.of(new Candidate(found.input(), found.contents(), last)));
    return inputsOf(recognition.newAmong(ready, it -> askedForAgain(), Optional.empty()));
  }

  /** Leaves out the snapshots that are being written, unless the run is for one of them. */
  private List<Candidate> ready(List<Candidate> snapshots) {
    List<Candidate> ready = new ArrayList<>();
    for (Candidate it : snapshots) {
      Optional<String> obstacle = Optional.empty();
      if (it.looksKnown() && !askedForAgain()) {
        readiness.note(it.input());
      } else if (options.skip().stream().noneMatch(day -> isDated(it.input(), day))) {
        obstacle = readiness.obstacle(it);
      }
      if (obstacle.isPresent() && (options.asOf() != null || options.source() != null)) {
        throw new RefusedException(obstacle.get());
      }
      obstacle.ifPresentOrElse(notReady::add, () -> ready.add(it));
    }
    return ready;
  }

  private List<Input> changes(Source source, Location location) {
    if (source.changeFeed()) {
      return ChangeFeed.pending(caller, spark, location, history.recorded(), asOf, options.force());
    }
    if (location instanceof Location.Path path && PathPattern.isDated(path.path())) {
      List<Candidate> found = candidates.datedChanges(path.path(), notReady::add);
      return inputsOf(recognition.newAmong(found, it -> askedForAgain(), moves(path.path())));
    }
    boolean timeless = source.effectiveAt() == null;
    boolean given = options.source() != null;
    Predicate<Candidate> again =
        timeless && given && options.asOf() != null
            ? it -> it.last() == null || !it.last().asOf().equals(asOf)
            : PendingSearch::isOpaque;
    List<Input> inputs =
        inputsOf(
            location instanceof Location.Path path
                ? recognition.newAmong(
                    candidates.changes(path.path(), asOf, notReady::add), again, moves(path.path()))
                : recognition.newAmong(
                    List.of(candidates.whole(Kind.CHANGES, location, asOf)),
                    again,
                    Optional.empty()));
    if (timeless && !given && !inputs.isEmpty()) {
      refuseBackdating(inputs);
    }
    return inputs;
  }

  private void refuseBackdating(List<Input> inputs) {
    Optional<Instant> newest = newest(history.applied(), inputs).filter(asOf::isBefore);
    if (newest.isPresent() && !options.force()) {
      throw new RefusedException(
          "%s shows the present, but the as-of %s is older than the newest loaded, %s. To load an old extract, name it with LoadOptions.source or a {date} path; to backdate these rows, use LoadOptions.force."
              .formatted(inputs.get(0).name(), asOf, newest.get()));
    }
  }

  /** The newest as-of, but for those of other files that are dated ahead. */
  private static Optional<Instant> newest(List<Input> loaded, List<Input> inputs) {
    Set<String> own = inputs.stream().map(Input::name).collect(Collectors.toSet());
    Instant now = Instant.now();
    return loaded.stream()
        .filter(it -> own.contains(it.name()) || it.asOf().isBefore(now))
        .map(Input::asOf)
        .max(Comparator.naturalOrder());
  }

  private Optional<MovedFiles> moves(String path) {
    return Optional.of(new MovedFiles(job, path, history, listing, options.force()));
  }

  private boolean askedForAgain() {
    return options.force() && options.asOf() != null;
  }

  /** A query or a database cannot tell whether it has changed. */
  private static boolean isOpaque(Candidate candidate) {
    return candidate.contents() == null && candidate.input().version() == null;
  }

  private static List<Input> inputsOf(List<Candidate> candidates) {
    return candidates.stream().map(Candidate::input).toList();
  }
}
