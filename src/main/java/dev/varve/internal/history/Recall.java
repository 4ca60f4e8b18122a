package dev.varve.internal.history;

import dev.varve.internal.schema.LoadedSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives one member's earlier observations their values back. The last one of a tick to speak of a
 * column said what the stored version shows there. What others said of it is forgotten.
 */
final class Recall {

  final Debuts debuts;
  final Rules rules;
  final Past past;
  final Timeline stored;
  final Scoping scoping;
  final Timetable times;

  /** The tick that was last asked for, since a member may have many changes in one. */
  private @Nullable Tick last;

  /**
   * The observations of one tick.
   *
   * @param byRank the higher of two that share one
   * @param seal the rank of the last that leaves nothing of those before it
   */
  private record Tick(
      long tick, List<Sighting> all, NavigableMap<Rank, Sighting> byRank, @Nullable Rank seal) {}

  Recall(Debuts debuts, Past past, Timeline stored, Scoping scoping) {
    this.debuts = debuts;
    this.rules = debuts.rules();
    this.past = past;
    this.stored = stored;
    this.scoping = scoping;
    this.times = new Timetable(debuts, past, stored, scoping);
  }

  /** The observations of a tick, by rank. */
  List<Sighting> at(long tick) {
    return tick(tick).all();
  }

  /** The observation that took effect at a rank. */
  Optional<Sighting> at(Rank rank) {
    return Optional.ofNullable(tick(rules.grain().tick(rank.at())).byRank().get(rank));
  }

  /** Whether a higher observation of its tick has left nothing of the one at a rank. */
  boolean isHidden(Rank rank) {
    Rank seal = tick(rules.grain().tick(rank.at())).seal();
    return seal != null && seal.compareTo(rank) > 0;
  }

  /** Call this when the stored states have been altered. */
  void refresh() {
    last = null;
  }

  private Tick tick(long tick) {
    if (last == null || last.tick() != tick) {
      List<Sighting> all = gather(tick);
      NavigableMap<Rank, Sighting> byRank = new TreeMap<>();
      Rank seal = null;
      for (Sighting it : all) {
        byRank.put(it.rank(), it);
        seal = it.isWhole(debuts) || it.ended() ? it.rank() : seal;
      }
      last = new Tick(tick, all, byRank, seal);
    }
    return last;
  }

  private List<Sighting> gather(long tick) {
    Instant from = rules.grain().start(tick);
    Instant until = rules.grain().start(tick + 1);
    Values shown = said(stored.assumedAt(tick, rules));
    List<Sighting> all = new ArrayList<>();
    times
        .changes
        .subMap(Rank.first(from), Rank.first(until))
        .forEach((rank, change) -> all.add(recall(change, shown).at(rank)));
    past.snapshots.loaded().subMap(from, until).keySet().forEach(asOf -> addSnapshots(asOf, all));
    times
        .earlyRows
        .subMap(from, until)
        .forEach((own, asOf) -> all.add(listing(asOf, shown, null).since(own)));
    all.sort(Sighting.ORDER);
    BitSet spoken = hide(all);
    unexplained(tick, all, spoken).ifPresent(it -> all.add(0, it));
    return all;
  }

  /** What an observation said, if it spoke of every column and nothing hid it. */
  private Values said(@Nullable Values shown) {
    int size = rules.roles().size();
    return shown == null ? Values.forgotten(size) : shown.over(Values.nulls(size));
  }

  private Sighting recall(Change change, Values shown) {
    if (change.deletes()) {
      return Sighting.recalled(change.rank(), null, change.leftOut(), change.loadId());
    }
    Values values = shown.withUnknown(change.unsent());
    for (int column : change.leftOut().stream().toArray()) {
      if (!debuts.clears(column, change.rank().at(), change.loadId())) {
        values = values.withUnknown(column);
      } else if (values.isForgotten(column) || debuts.appearsBy(column, change.rank().at())) {
        values = values.with(column, null);
      }
    }
    return Sighting.recalled(change.rank(), values, change.leftOut(), change.loadId());
  }

  private void addSnapshots(Instant asOf, List<Sighting> all) {
    List<LoadedSnapshot> snapshots = past.observing(asOf);
    long tick = rules.grain().tick(asOf);
    // A table that removes members does not move a row's start to that of a late listing.
    Values shown = rules.removes() ? stored.assumedAt(tick, rules) : stored.at(tick);
    if (snapshots.stream().anyMatch(it -> it.scopes() == null)) {
      if (shown != null || rules.endsMembers()) {
        all.add(
            shown != null
                ? listing(asOf, said(shown), null)
                : Sighting.ofSnapshots(asOf, null, null, true, 0));
      }
    } else if (!snapshots.isEmpty()) {
      LongPredicate scopes = past.scopes(asOf);
      addScoped(asOf, attendance(asOf, stored.at(tick - 1), shown, scopes), shown, all);
    }
  }

  private void addScoped(
      Instant asOf, Attendance attendance, @Nullable Values shown, List<Sighting> all) {
    LongPredicate scopes = past.scopes(asOf);
    if (!times.knowsScopeAt(asOf) && attendance != Attendance.CLOSED) {
      all.add(Sighting.ofSnapshots(asOf, said(null), scopes, false, 0));
      return;
    }
    if (attendance == Attendance.LISTED) {
      all.add(listing(asOf, said(shown), scopes));
    }
    // If a listing is taken back, the other scopes of its instant may yet close the member.
    if (rules.endsMembers()) {
      all.add(Sighting.ofSnapshots(asOf, null, scopes, attendance == Attendance.CLOSED, 0));
    }
  }

  /** What would be made of scoped snapshots in a tick that begins and ends with these states. */
  Attendance attendance(
      Instant asOf, @Nullable Values before, @Nullable Values after, LongPredicate scopes) {
    Attendance recorded = rules.ignoresAbsence() ? Attendance.LISTED : past.attendance.get(asOf);
    return recorded != null
        ? recorded
        : Attendance.shown(before, after, it -> scopes.test(scoping.of(it)));
  }

  private Sighting listing(Instant asOf, Values shown, @Nullable LongPredicate scopes) {
    long loadId = past.observing(asOf).stream().mapToLong(LoadedSnapshot::loadId).max().orElse(0);
    BitSet lacked = new BitSet();
    debuts.columns().forEach(it -> lacked.set(it.column(), !it.precedes(asOf, loadId)));
    return Sighting.ofSnapshots(asOf, shown.withUnknown(lacked), scopes, false, loadId);
  }

  /** Forgets what a higher observation has hidden, and returns the columns that any spoke of. */
  private BitSet hide(List<Sighting> byRank) {
    BitSet spoken = new BitSet();
    boolean endedLater = false;
    for (int i = byRank.size() - 1; i >= 0; i--) {
      Sighting seen = byRank.get(i);
      // Nothing tells whether a whole snapshot listed a member that ended later in its tick.
      boolean unsure = endedLater && seen.rank().snapshot() && seen.scopes() == null;
      Values values = unsure && seen.values() == null ? said(null) : seen.values();
      endedLater |= seen.ended();
      BitSet hidden = new BitSet();
      for (int column = 0; column < rules.roles().size(); column++) {
        if (values == null ? seen.ended() : values.speaksOf(column)) {
          hidden.set(column, spoken.get(column));
          spoken.set(column);
        }
      }
      if (values != null) {
        byRank.set(i, seen.with(values.withForgotten(hidden)));
      }
    }
    return spoken;
  }

  /** What began or ended a stored version, if nothing on record did: another tool, for one. */
  private Optional<Sighting> unexplained(long tick, List<Sighting> known, BitSet spoken) {
    if (!stored.changesAt(tick)) {
      return Optional.empty();
    }
    Values shown = stored.at(tick);
    if (known.stream().anyMatch(it -> it.values() != null || it.ended())) {
      Values before =
          Objects.requireNonNullElse(stored.at(tick - 1), Values.nulls(rules.roles().size()));
      BitSet explained = (BitSet) spoken.clone();
      for (int column = 0; shown != null && column < shown.size(); column++) {
        if (!rules.roles().get(column).versioned() || !shown.contradicts(before, column)) {
          explained.set(column);
        }
      }
      if (shown == null || explained.cardinality() == shown.size()) {
        return Optional.empty();
      }
      shown = shown.withUnknown(explained);
    }
    Rank rank = Rank.first(rules.grain().start(tick));
    return Optional.of(Sighting.recalled(rank, shown, new BitSet(), Sighting.NO_LOAD));
  }

  /** Whether a version begins or ends in a span of time, for no reason on record. */
  boolean hasUnexplained(Instant from, Instant until) {
    long tick = stored.after(rules.grain().tick(from.minusNanos(1)));
    for (; tick <= rules.grain().tick(until); tick = stored.after(tick)) {
      if (at(tick).stream().anyMatch(it -> it.loadId() == Sighting.NO_LOAD)) {
        return true;
      }
    }
    return false;
  }
}
