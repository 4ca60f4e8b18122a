package dev.varve.internal.history;

import dev.varve.internal.schema.LoadedSnapshot;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * When earlier loads observed one member, as the events and the ledger tell. What they saw is in
 * its versions, from where {@link Recall} takes it. Give it the events in the order of their loads.
 */
public final class Past {

  /**
   * The own time of the member's row in a snapshot.
   *
   * @param counts whether the row holds from then, rather than from the as-of
   */
  public record OwnTime(Instant asOf, Instant at, boolean counts) {}

  private record Quarantine(Instant asOf, long loadId, List<@Nullable String> mark) {}

  final Snapshots snapshots;

  /** By their own ranks. */
  final NavigableMap<Rank, Change> changes = new TreeMap<>();

  final NavigableMap<Instant, Attendance> attendance = new TreeMap<>();

  /** By as-of. */
  final NavigableMap<Instant, OwnTime> ownTimes = new TreeMap<>();

  private final Debuts debuts;
  private final Map<Instant, Boolean> marks = new TreeMap<>();
  private @Nullable Listings listings;
  private final Set<Quarantine> quarantines = new HashSet<>();
  private final Set<Long> fillings = new HashSet<>();

  public Past(Snapshots snapshots, Debuts debuts) {
    this.snapshots = snapshots;
    this.debuts = debuts;
  }

  /** A change has left out whatever came after it. */
  public void add(Change change) {
    BitSet leftOut = (BitSet) change.leftOut().clone();
    for (Debut debut : debuts.columns()) {
      if (!change.deletes()
          && !change.unsent().get(debut.column())
          && !debut.precedes(change.rank().at(), change.loadId())) {
        leftOut.set(debut.column());
      }
    }
    changes.merge(
        change.rank(),
        new Change(change.rank(), change.deletes(), change.unsent(), leftOut, change.loadId()),
        (old, it) -> it.loadId() < old.loadId() ? old : it);
  }

  public void add(OwnTime time) {
    ownTimes.put(time.asOf(), time);
  }

  public void add(Instant asOf, Attendance actual) {
    attendance.put(asOf, actual);
  }

  /** Notes a snapshot that did not observe this member, by {@link LoadedSnapshot#mark}. */
  public void addQuarantine(Instant asOf, long loadId, List<@Nullable String> mark) {
    quarantines.add(new Quarantine(asOf, loadId, mark));
  }

  /** Notes a mark that {@link Listings#newMarks} gave to an earlier load. */
  public void addMark(Instant asOf, boolean found) {
    marks.put(asOf, found);
  }

  /** From now on, a snapshot has observed the member only if it has listed it. */
  public Listings keepToListings(List<Version> stored, Scoping scoping) {
    listings = new Listings(debuts.rules(), snapshots, scoping, marks, stored.stream());
    return listings;
  }

  /** Notes a time that {@link History#filledInAt} gave to an earlier load. */
  public void addFilling(Instant at) {
    fillings.add(debuts.grain().tick(at));
  }

  /** The last word on the change of a rank. */
  public @Nullable Change change(Rank rank) {
    return changes.get(rank);
  }

  /** Whether a first version with this start took the place of a placeholder. */
  boolean filledIn(long start) {
    return fillings.contains(start);
  }

  /** The loaded snapshots of one time that observed the member. */
  List<LoadedSnapshot> observing(Instant asOf) {
    return observing(snapshots.loaded().getOrDefault(asOf, List.of()));
  }

  /** The scopes that those cover. */
  LongPredicate scopes(Instant asOf) {
    List<LoadedSnapshot> all = observing(asOf);
    return scope -> all.stream().anyMatch(it -> it.covers(scope));
  }

  /** Those of the snapshots of one time that observed the member. */
  List<LoadedSnapshot> observing(List<LoadedSnapshot> all) {
    if (listings != null && !all.isEmpty() && !listings.listed(all.get(0).asOf())) {
      return List.of();
    }
    return quarantines.isEmpty()
        ? all
        : all.stream()
            .filter(it -> !quarantines.contains(new Quarantine(it.asOf(), it.loadId(), it.mark())))
            .toList();
  }
}
