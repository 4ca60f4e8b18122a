package dev.varve.replay;

import dev.varve.replay.Arrivals.Batch;
import dev.varve.replay.Arrivals.Change;
import dev.varve.replay.Arrivals.Erasure;
import dev.varve.replay.Arrivals.Extract;
import dev.varve.replay.Arrivals.Facts;
import dev.varve.replay.Arrivals.Step;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The model that the engine is compared with. It shares no code with the engine and stores no
 * history: it keeps every observation, and replays them all in time order. What the manual leaves
 * to the order of arrival is in a {@link Recollection}.
 */
public record Replay(Setup setup, List<Step> steps, Comparator<Seen> ranking) {

  /** One observation of one member. */
  public record Seen(Instant at, boolean snapshot, int order, int load, State state) {}

  public static final Comparator<Seen> RANKING =
      Comparator.comparing(Seen::at)
          .thenComparing(Seen::snapshot)
          .thenComparing(Seen::order)
          .thenComparing(Seen::load);

  /** The member's state at its newest observation, or null if it is not present. */
  State now(int member) {
    TreeMap<Instant, State> states = states(member);
    return states.isEmpty() ? null : states.lastEntry().getValue();
  }

  /** The member's rows in a versioned table, without the withdrawn ones. */
  List<Line> versions(int member) {
    Recollection kept = recollection(member);
    List<Instant> starts = new ArrayList<>();
    List<State> runs = new ArrayList<>();
    states(member)
        .forEach(
            (at, state) -> {
              if (!State.alike(runs.isEmpty() ? null : runs.get(runs.size() - 1), state)
                  || kept.partedAt(at)) {
                starts.add(at);
                runs.add(state);
              }
            });
    if (runs.isEmpty()) {
      return kept.inferred() ? List.of(Line.placeholder(member)) : List.of();
    }

    State own = kept.own();
    String tier =
        runs.stream().filter(Objects::nonNull).reduce((a, b) -> b).map(State::tier).orElse(null);
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      boolean gone = runs.get(i) == null;
      int source = gone ? i - 1 : i;
      State state = runs.get(source);
      String note = kept.noteAt(starts.get(source));
      if (!gone || setup.marks()) {
        lines.add(
            new Line(
                member,
                i == 0 && (setup.sentinels() || kept.inferred()) ? Line.LONG_AGO : starts.get(i),
                i + 1 < runs.size() ? starts.get(i + 1) : null,
                new State(
                    state.colour(), state.tier(), own.email(), own.channel(), own.branch(), note),
                tier,
                kept.previousBranch(),
                lines.size() + 1,
                i > 0 && runs.get(i - 1) != null ? "update" : "insert",
                gone,
                false));
      }
    }
    return lines;
  }

  Recollection recollection(int member) {
    Recollection kept = new Recollection(setup, ranking);
    for (int step = 0; step < steps.size(); step++) {
      if (steps.get(step) instanceof Facts facts && facts.members().contains(member)) {
        kept.infer();
      } else if (steps.get(step) instanceof Erasure erasure && erasure.member() == member) {
        kept.erase(erasure.blanks());
      } else {
        kept.load(tops(member, step, step + 1));
      }
    }
    return kept;
  }

  /** The attributes of the member that have been erased. */
  List<String> erased(int member) {
    List<String> columns = new ArrayList<>();
    for (Step step : steps) {
      if (step instanceof Erasure erasure && erasure.member() == member) {
        columns.addAll(erasure.blanks());
      }
    }
    return columns;
  }

  /** As if the erased attributes had always been null. */
  private TreeMap<Instant, State> states(int member) {
    List<String> erased = erased(member);
    TreeMap<Instant, State> states = new TreeMap<>();
    tops(member, 0, steps.size())
        .forEach(
            (at, it) -> states.put(at, it.state() == null ? null : it.state().without(erased)));
    return states;
  }

  /** The observations that count among those of a range of steps, by the time they count from. */
  private TreeMap<Instant, Seen> tops(int member, int from, int until) {
    TreeMap<Instant, Seen> tops = new TreeMap<>();
    IntStream.range(from, until)
        .boxed()
        .flatMap(step -> observations(member, step).stream())
        .sorted(ranking)
        .forEach(
            it -> tops.put(setup.dates() ? it.at().truncatedTo(ChronoUnit.DAYS) : it.at(), it));
    return tops;
  }

  private List<Seen> observations(int member, int step) {
    List<Seen> all = new ArrayList<>();
    if (steps.get(step) instanceof Batch batch) {
      for (Extract snapshot : batch.snapshots()) {
        if (!snapshot.doubled().contains(member)) {
          all.add(new Seen(snapshot.asOf(), true, 0, step, snapshot.members().get(member)));
        }
      }
      for (Change change : batch.changes()) {
        if (change.member() == member) {
          all.add(new Seen(change.at(), false, change.order(), step, change.state()));
        }
      }
    }
    return all;
  }
}
