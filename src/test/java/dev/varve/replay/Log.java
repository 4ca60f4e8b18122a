package dev.varve.replay;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.replay.Arrivals.Batch;
import dev.varve.replay.Arrivals.Change;
import dev.varve.replay.Arrivals.Extract;
import dev.varve.replay.Arrivals.Step;
import dev.varve.replay.Replay.Seen;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Everything that stands of one member's observations, with all its values, in the order of effect.
 */
final class Log {

  private record Place(Instant at, int order) {}

  private final Replay replay;
  private final int member;
  private final Map<Place, List<Seen>> changes = new HashMap<>();
  private final TreeMap<Instant, Seen> listings = new TreeMap<>();
  private final Map<Instant, Instant> ownTimes = new HashMap<>();

  /** By as-of, the scopes of the snapshots that have not set the member aside. */
  private final Map<Instant, Set<String>> scopes = new HashMap<>();

  private final List<Extract> snapshots = new ArrayList<>();

  Log(Replay replay, int member, int from, int until) {
    this.replay = replay;
    this.member = member;
    for (int load = from; load < until; load++) {
      Step step = replay.steps().get(load);
      if (step instanceof Batch batch) {
        int id = load;
        snapshots.addAll(batch.snapshots());
        batch.snapshots().stream()
            .collect(groupingBy(Extract::asOf))
            .forEach((asOf, all) -> take(asOf, all, id));
        batch.changes().forEach(change -> take(change, id));
      }
    }
  }

  private void take(Change change, int load) {
    boolean truncates =
        change.member() == Change.EVERY_MEMBER && !replay.slips(Slip.TRUNCATE_IS_DROPPED);
    if ((change.member() != member && !truncates) || (change.state() == null && ignores())) {
      return;
    }
    List<Seen> peers =
        changes.computeIfAbsent(new Place(change.at(), change.order()), any -> new ArrayList<>());
    if (replay.slips(Slip.FIRST_LOAD_WINS) && !peers.isEmpty()) {
      return;
    }
    // Rows of one rank add up, but a delete and a row take each other's place.
    peers.removeIf(it -> it.state() == null || change.state() == null);
    peers.add(
        new Seen(
            change.at(),
            false,
            change.order(),
            load,
            change.state(),
            change.unsent(),
            change.leftOut(),
            null));
  }

  private void take(Instant asOf, List<Extract> arrived, int load) {
    List<Extract> all = new ArrayList<>(arrived);
    List<Extract> listing = new ArrayList<>(arrived);
    listing.removeIf(it -> !it.members().containsKey(member));
    Seen standing = listings.get(asOf);
    boolean elsewhere =
        standing != null && arrived.stream().noneMatch(it -> it.covers(standing.state()));
    if (listing.size() > (elsewhere ? 0 : 1)
        || listing.stream().anyMatch(it -> it.doubled().contains(member))) {
      all.removeAll(listing);
      listing.clear();
    }
    boolean stays =
        listing.isEmpty()
            && (standing == null
                || ignores()
                || all.stream().noneMatch(it -> it.covers(standing.state())));
    if (!stays) {
      listings.remove(asOf);
      ownTimes.remove(asOf);
    }
    for (Extract it : listing) {
      listings.put(
          asOf,
          new Seen(asOf, true, 1, load, it.members().get(member), it.lacks(), Set.of(), null));
      ownTimes.put(asOf, it.ownTimes().get(member));
    }
    all.forEach(it -> scopes.computeIfAbsent(asOf, any -> new HashSet<>()).add(it.scope()));
  }

  private boolean ignores() {
    return replay.setup().ignores();
  }

  List<Seen> inOrder() {
    List<Seen> stated = changes.values().stream().flatMap(List::stream).toList();
    List<Seen> all = new ArrayList<>(stated.stream().map(it -> inSequence(it, stated)).toList());
    all.addAll(listings.values());
    for (Seen listing : listings.values()) {
      Instant own = ownTimes.get(listing.at());
      if (own != null
          && own.isBefore(listing.at())
          && (replay.slips(Slip.OWN_TIME_ALWAYS_COUNTS) || isNews(own, listing, all))) {
        all.add(listing.from(own));
      }
    }
    scopes.forEach(
        (asOf, covered) -> {
          if (!listings.containsKey(asOf) && !ignores()) {
            all.add(
                new Seen(
                    asOf,
                    true,
                    0,
                    0,
                    null,
                    Set.of(),
                    Set.of(),
                    covered.contains(null) ? null : covered));
          }
        });
    all.sort(replay.ranking());
    return all;
  }

  private Seen inSequence(Seen change, List<Seen> all) {
    if (!replay.setup().has(Trait.SEQUENCE) || replay.slips(Slip.CLOCK_BEATS_SEQUENCE)) {
      return change;
    }
    return change.from(
        all.stream()
            .filter(it -> it.order() >= change.order())
            .map(Seen::at)
            .min(Instant::compareTo)
            .orElseThrow());
  }

  /** Whether nothing else has observed the member from a row's own time until its as-of. */
  private boolean isNews(Instant own, Seen listing, List<Seen> all) {
    return all.stream()
            .noneMatch(it -> !it.at().isBefore(own) && replay.ranking().compare(it, listing) < 0)
        && snapshots.stream()
            .noneMatch(
                it ->
                    it.covers(listing.state())
                        && !it.asOf().isBefore(own)
                        && it.asOf().isBefore(listing.at()));
  }
}
