package dev.varve.replay;

import dev.varve.replay.Arrivals.Batch;
import dev.varve.replay.Arrivals.Change;
import dev.varve.replay.Arrivals.Extract;
import dev.varve.replay.Arrivals.State;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The model that the engine is compared with. It shares no code with the engine and stores no
 * history: it keeps every observation, and replays them all in time order.
 */
public record Replay(Setup setup, List<Batch> batches, Comparator<Seen> ranking) {

  /** One observation of one member. */
  public record Seen(Instant at, boolean snapshot, int order, int load, State state) {}

  public static final Comparator<Seen> RANKING =
      Comparator.comparing(Seen::at)
          .thenComparing(Seen::snapshot)
          .thenComparing(Seen::order)
          .thenComparing(Seen::load);

  private static final Instant FIRST_START = Instant.parse("1900-01-01T00:00:00Z");

  /** The member's state now, or null if it is not present. */
  State now(int member) {
    TreeMap<Instant, State> states = states(member);
    return states.isEmpty() ? null : states.lastEntry().getValue();
  }

  /** The member's versions in a versioned table, with the role 1 value that it has now. */
  List<Line> versions(int member) {
    List<Instant> starts = new ArrayList<>();
    List<State> runs = new ArrayList<>();
    states(member)
        .forEach(
            (at, state) -> {
              if (!alike(runs.isEmpty() ? null : runs.get(runs.size() - 1), state)) {
                starts.add(at);
                runs.add(state);
              }
            });

    State now = now(member);
    String tier =
        runs.stream().filter(Objects::nonNull).reduce((a, b) -> b).map(State::tier).orElse(null);
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      boolean gone = runs.get(i) == null;
      State state = gone ? runs.get(i - 1) : runs.get(i);
      if (!gone || setup.deletes().equals("mark")) {
        lines.add(
            new Line(
                member,
                i == 0 && setup.sentinels() ? FIRST_START : starts.get(i),
                i + 1 < runs.size() ? starts.get(i + 1) : null,
                new State(state.colour(), state.tier(), now == null ? null : now.email()),
                tier,
                lines.size() + 1,
                i > 0 && runs.get(i - 1) != null ? "update" : "insert",
                gone));
      }
    }
    return lines;
  }

  private TreeMap<Instant, State> states(int member) {
    List<Seen> all = new ArrayList<>();
    for (int load = 0; load < batches.size(); load++) {
      for (Extract snapshot : batches.get(load).snapshots()) {
        if (!snapshot.doubled().contains(member)) {
          all.add(new Seen(snapshot.asOf(), true, 0, load, snapshot.members().get(member)));
        }
      }
      for (Change change : batches.get(load).changes()) {
        if (change.member() == member) {
          all.add(new Seen(change.at(), false, change.order(), load, change.state()));
        }
      }
    }
    all.sort(ranking);
    TreeMap<Instant, State> states = new TreeMap<>();
    for (Seen seen : all) {
      states.put(setup.dates() ? seen.at().truncatedTo(ChronoUnit.DAYS) : seen.at(), seen.state());
    }
    return states;
  }

  private static boolean alike(State left, State right) {
    if (left == null || right == null) {
      return Objects.equals(left, right);
    }
    return Objects.equals(left.colour(), right.colour()) && left.tier().equals(right.tier());
  }
}
