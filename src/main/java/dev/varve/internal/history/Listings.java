package dev.varve.internal.history;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.schema.LoadedSnapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Which snapshots have listed one member, under {@code deletes: ignore}, where its versions do not
 * end when a snapshot lacks it.
 *
 * <p>A snapshot has listed it if a version was in its scope at its time. Marks record where that is
 * untrue: from one that says missing until one that says found. A member that is gone for good so
 * takes one mark, however many snapshots follow.
 */
public final class Listings {
  private final Rules rules;
  private final Snapshots snapshots;
  private final Scoping scoping;
  private final NavigableMap<Instant, Boolean> marks;
  private final NavigableMap<Long, Version> versions = new TreeMap<>();

  /** Takes the marks by as-of: true for found, and false for missing. */
  Listings(
      Rules rules,
      Snapshots snapshots,
      Scoping scoping,
      Map<Instant, Boolean> marks,
      Stream<Version> rows) {
    this.rules = rules;
    this.snapshots = snapshots;
    this.scoping = scoping;
    this.marks = new TreeMap<>(marks);
    rows.filter(row -> !row.withdrawn() && !row.inferred())
        .forEach(row -> versions.put(row.start(), row));
  }

  /** Whether a snapshot of an earlier load has listed the member at this time. */
  boolean listed(Instant asOf) {
    return lists(asOf, snapshots.loaded());
  }

  private boolean lists(Instant asOf, Map<Instant, List<LoadedSnapshot>> among) {
    Map.Entry<Instant, Boolean> mark = marks.floorEntry(asOf);
    if (mark != null && (!mark.getValue() || mark.getKey().equals(asOf))) {
      return mark.getValue();
    }
    long tick = rules.grain().tick(asOf);
    Map.Entry<Long, Version> row = versions.floorEntry(tick);
    return row != null
        && tick < row.getValue().end()
        && among.getOrDefault(asOf, List.of()).stream()
            .anyMatch(it -> it.covers(scoping.of(row.getValue().values())));
  }

  /** The marks that a load must add, for all this to stay true of the rows that it leaves. */
  public Map<Instant, Boolean> newMarks(Sweep applied, List<Revision> revisions) {
    Stream<Version> rows = revisions.stream().map(Revision::after).filter(Objects::nonNull);
    Listings after = new Listings(rules, snapshots, scoping, marks, rows);
    NavigableSet<Instant> times = new TreeSet<>(snapshots.arriving().navigableKeySet());
    Instant first = times.isEmpty() ? Instant.MAX : times.first();
    if (!applied.steps.isEmpty()) {
      first = ObjectUtils.min(first, rules.grain().start(applied.steps.get(0).tick()));
    }
    times.addAll(snapshots.loaded().tailMap(first).keySet());
    Set<Instant> listedNow =
        applied.observations.stream()
            .map(Observation::rank)
            .filter(Rank::snapshot)
            .map(Rank::at)
            .collect(toSet());
    Map<Instant, Boolean> news = new TreeMap<>();
    for (Instant asOf : times) {
      boolean truth = listedNow.contains(asOf) || listed(asOf);
      if (truth != (after.listed(asOf) || after.lists(asOf, snapshots.arriving()))) {
        after.marks.put(asOf, truth);
        news.put(asOf, truth);
      }
    }
    return news;
  }
}
