package dev.varve.internal.history;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.LoadedSnapshot;
import dev.varve.internal.schema.VersionColumns;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * When earlier loads observed one member. What they saw is in its versions; the times alone tell a
 * late observation whether it counts and where its effect ends.
 */
public final class Past {

  private final Grain grain;
  private final NavigableMap<Long, List<LoadedSnapshot>> snapshots;
  private final List<Long> debuts;
  private final Set<LoadedSnapshot> quarantined = new HashSet<>();
  private final NavigableMap<Long, Rank> topChanges = new TreeMap<>();
  private final Set<Long> fillings = new HashSet<>();

  /** No snapshot between these two ticks observed the member, so none is looked at again. */
  private long quietFrom = VersionColumns.OPEN;

  private long quietUntil = VersionColumns.OPEN;

  /**
   * Takes what all members share.
   *
   * @param snapshots from {@link #byTick}
   * @param debuts by attribute, the tick at which it first appeared
   */
  public Past(Grain grain, NavigableMap<Long, List<LoadedSnapshot>> snapshots, List<Long> debuts) {
    this.debuts = debuts;
    this.grain = grain;
    this.snapshots = snapshots;
  }

  public static NavigableMap<Long, List<LoadedSnapshot>> byTick(
      Grain grain, Collection<LoadedSnapshot> all) {
    NavigableMap<Long, List<LoadedSnapshot>> byTick = new TreeMap<>();
    for (LoadedSnapshot snapshot : all) {
      byTick.computeIfAbsent(grain.tick(snapshot.asOf()), tick -> new ArrayList<>()).add(snapshot);
    }
    return byTick;
  }

  public void addChange(Rank rank) {
    topChanges.merge(grain.tick(rank.at()), rank, (a, b) -> a.compareTo(b) >= 0 ? a : b);
  }

  /** Notes a snapshot that did not observe this member. */
  public void addQuarantine(LoadedSnapshot snapshot) {
    quarantined.add(snapshot);
    quietFrom = VersionColumns.OPEN;
  }

  /** Notes a time that {@link History#filledInAt} gave to an earlier load. */
  public void addFilling(Instant at) {
    fillings.add(grain.tick(at));
  }

  /** Whether a first version with this start took the place of a placeholder. */
  boolean filledIn(long start) {
    return fillings.contains(start);
  }

  /** Whether an observation in the same tick ranks higher. */
  public boolean outranks(Rank rank) {
    long tick = grain.tick(rank.at());
    Rank change = topChanges.get(tick);
    if (change != null && change.compareTo(rank) > 0) {
      return true;
    }
    for (LoadedSnapshot snapshot : snapshots.getOrDefault(tick, List.of())) {
      if (!quarantined.contains(snapshot) && Rank.ofSnapshot(snapshot.asOf()).compareTo(rank) > 0) {
        return true;
      }
    }
    return false;
  }

  long debut(int column) {
    return debuts.get(column);
  }

  /** The tick of the next observation, or {@link VersionColumns#OPEN}. */
  long after(long tick) {
    if (tick < quietFrom || tick >= quietUntil) {
      quietFrom = tick;
      quietUntil = firstObserving(snapshots.tailMap(tick, false), VersionColumns.OPEN);
    }
    Long change = topChanges.higherKey(tick);
    return change == null ? quietUntil : Math.min(change, quietUntil);
  }

  /** The tick of the newest observation, or {@link Long#MIN_VALUE}. */
  public long newest() {
    return Math.max(
        topChanges.isEmpty() ? Long.MIN_VALUE : topChanges.lastKey(),
        firstObserving(snapshots.descendingMap(), Long.MIN_VALUE));
  }

  private long firstObserving(Map<Long, List<LoadedSnapshot>> candidates, long otherwise) {
    for (Map.Entry<Long, List<LoadedSnapshot>> entry : candidates.entrySet()) {
      if (!quarantined.containsAll(entry.getValue())) {
        return entry.getKey();
      }
    }
    return otherwise;
  }
}
