package dev.varve.internal.source.pending;

import dev.varve.internal.source.files.PathPattern;
import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.Input.Kind;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the snapshots that a run has to load, and gives each its as-of. */
final class PendingSnapshots {

  private final SourceListing listing;
  private final NewInputFilter filter;
  private final SnapshotReadiness readiness;
  private final Job job;
  private final LoadOptions options;
  private final InputHistory history;

  PendingSnapshots(SourceListing listing, NewInputFilter filter) {
    this.listing = listing;
    this.filter = filter;
    this.readiness = new SnapshotReadiness(listing);
    this.job = listing.job();
    this.options = listing.options();
    this.history = listing.history();
  }

  List<Input> at(Location location) {
    if (location instanceof Location.Path path && PathPattern.isDated(path.path())) {
      return dated(path.path());
    }
    Candidate found = listing.whole(Kind.SNAPSHOT, location);
    if (options.source() != null) {
      return given(found);
    }
    List<Input> fresh = latest(found);
    boolean changedSince =
        history.lastApplied().filter(it -> it.kind() == Kind.CHANGES).isPresent();
    if (fresh.isEmpty() && listing.notReady().isEmpty() && !found.looksKnown() && changedSince) {
      listing
          .remarks()
          .add(
              "%s was written again as it was, so the changes loaded since it stand. If it is a new export that overrides them, load it with LoadOptions.asOf TIME and LoadOptions.force."
                  .formatted(found.input().name()));
    }
    return fresh;
  }

  /** The snapshots of a {@code {date}} path, oldest first. */
  private List<Input> dated(String path) {
    String parts = PathPattern.parts(path);
    boolean mayBeNone =
        history.hasFiles(Kind.SNAPSHOT) && (options.asOf() == null || job.changes() != null);
    SortedMap<LocalDate, List<String>> all =
        listing.byDate(path.substring(0, path.length() - parts.length()), mayBeNone);
    SortedMap<LocalDate, List<String>> wanted = listing.wanted(all);
    if (!wanted.isEmpty() && !wanted.firstKey().equals(all.firstKey())) {
      LocalDate before = all.headMap(wanted.firstKey()).lastKey();
      readiness.note(ofDay(before, all.getOrDefault(before, List.of()).get(0) + parts).input());
    }
    List<Candidate> found = new ArrayList<>();
    wanted.forEach(
        (day, paths) -> {
          if (paths.size() > 1) {
            throw new RefusedException(
                "%s are each a snapshot of %s. Remove all but one, or put the parts of one snapshot in a folder."
                    .formatted(String.join(" and ", paths), day));
          }
          found.add(ofDay(day, paths.get(0) + parts));
        });
    // Loading an unchanged snapshot once more is how it gets to the time that the job now says.
    return filter.select(readiness.among(found), it -> listing.reloads(), path).stream()
        .map(
            it ->
                it.isAsBefore()
                    ? it.input().withAsOf(taken(listing.day(it.input().asOf())))
                    : it.input())
        .toList();
  }

  private Candidate ofDay(LocalDate day, String path) {
    return listing.whole(Kind.SNAPSHOT, path, asOf(day, path));
  }

  /** The snapshot that the options name, which is compared with the one loaded for its as-of. */
  private List<Input> given(Candidate found) {
    LocalDate day = listing.day(listing.now());
    Instant time = listing.now().equals(listing.midnight(day)) ? asOf(day, null) : listing.now();
    Optional<Input> before =
        history
            .lastSnapshot(it -> it.asOf().equals(time))
            .filter(it -> it.name().equals(found.input().name()));
    return ifNew(found.with(found.input().withAsOf(time)).against(before));
  }

  /** The snapshot of the present, which is compared with the last, wherever that lay. */
  private List<Input> latest(Candidate found) {
    Input input = found.input();
    Optional<Input> before =
        InputHistory.last(history.recorded(), it -> it.kind() == Kind.SNAPSHOT);
    if (options.asOf() != null || input.modified() == 0 || !changesHaveTimes()) {
      listing.refuseBackdating(List.of(input));
      return ifNew(found.against(before.filter(it -> !found.isOpaque())));
    }
    Instant written =
        Instant.ofEpochMilli(Math.min(input.modified(), listing.now().toEpochMilli()));
    List<Input> fresh = ifNew(found.with(input.withAsOf(written)).against(before));
    Optional<Instant> newest =
        InputHistory.newest(history.snapshots(), fresh).filter(written::isBefore);
    if (!fresh.isEmpty() && newest.isPresent() && !options.force()) {
      throw new RefusedException(
          "%s was written at %s, which is its as-of, but a snapshot of %s is loaded already. Export it again; to load it as an old snapshot, use LoadOptions.force."
              .formatted(input.name(), written, newest.get()));
    }
    return fresh;
  }

  /** If so an undated file, if dated now, would undo the changes made since it was written. */
  private boolean changesHaveTimes() {
    Source changes = job.changes();
    return changes != null
        && (changes.effectiveAt() != null || changes.changeFeed() || changes.isDated());
  }

  private List<Input> ifNew(Candidate found) {
    return filter.newAmong(readiness.among(List.of(found)), it -> listing.reloads(), null);
  }

  /** A correction takes the place of the snapshot that stands, whatever the job has said since. */
  private Instant asOf(LocalDate day, @Nullable String path) {
    Instant midnight = listing.midnight(day);
    Instant taken = taken(day);
    Predicate<Input> ofDay =
        it ->
            it.asOf().equals(midnight)
                || it.asOf().equals(taken)
                || (it.name().equals(path) && listing.day(it.asOf()).equals(day));
    return history.lastSnapshot(ofDay).map(Input::asOf).orElse(taken);
  }

  /** When the job says that a day's snapshot is taken. */
  private Instant taken(LocalDate day) {
    LocalTime time = job.snapshots() == null ? null : job.snapshots().takenAt();
    return time == null
        ? listing.midnight(day)
        : day.atTime(time).atZone(job.timezone()).toInstant();
  }
}
