package dev.varve.replay;

import dev.varve.replay.Replay.Seen;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * What the manual promises of one member that depends on the order of arrival: the roles that keep
 * no history, placeholders, and the versions that an erasure left equal.
 */
final class Recollection {

  /** Where an untracked value comes from. In one version, the later kind prevails. */
  private enum Origin {
    LATE,
    STORED,
    IN_ORDER
  }

  private record Note(Origin origin, String value) {}

  private final Setup setup;
  private final Comparator<Seen> ranking;
  private final TreeMap<Instant, Seen> tops = new TreeMap<>();
  private final Map<Instant, Note> notes = new HashMap<>();
  private final Set<Instant> parted = new HashSet<>();
  private final Set<String> erased = new HashSet<>();

  /** The values of roles 0, 1 and 3, or null while the member has no history. */
  private State own;

  private String previousBranch;
  private Instant firstSeen;
  private boolean stored;
  private boolean inferred;
  private boolean vague;

  Recollection(Setup setup, Comparator<Seen> ranking) {
    this.setup = setup;
    this.ranking = ranking;
  }

  void infer() {
    inferred |= own == null && !vague;
  }

  /** Versions that become equal stay apart, since facts hold the keys of both. */
  void erase(List<String> columns) {
    runs().forEach(run -> parted.add(run.get(0)));
    erased.addAll(columns);
    own = own == null ? null : own.without(columns);
    previousBranch = columns.contains("branch") ? null : previousBranch;
  }

  /** Takes one load's top observations, by the time they count from. */
  void load(NavigableMap<Instant, Seen> observations) {
    Instant newest = tops.isEmpty() ? Instant.MIN : tops.lastKey();
    stored = own != null;
    observations.forEach(
        (at, seen) -> {
          if (!tops.containsKey(at) || ranking.compare(seen, tops.get(at)) > 0) {
            observe(at, seen, at.isBefore(newest));
          }
        });
    for (List<Instant> run : runs()) {
      Note prevailing =
          run.stream()
              .map(notes::get)
              .reduce((a, b) -> b.origin().compareTo(a.origin()) >= 0 ? b : a)
              .orElseThrow();
      run.forEach(at -> notes.put(at, new Note(Origin.STORED, prevailing.value())));
    }
  }

  private void observe(Instant at, Seen seen, boolean late) {
    State before = stateAt(at);
    tops.put(at, seen);
    State state = stateAt(at);
    if (!State.alike(before, state)) {
      parted.remove(at);
      parted.remove(tops.higherKey(at));
      notes.remove(at);
    }
    if (state != null && !(late && notes.containsKey(at))) {
      notes.put(at, new Note(late ? Origin.LATE : Origin.IN_ORDER, state.note()));
    }
    if (late && setup.removes()) {
      return;
    }
    if (state == null) {
      observeAbsence(at);
    } else if (own == null) {
      own = state.own();
      previousBranch = null;
      firstSeen = at;
    } else if (!late || !stored) {
      previousBranch = Objects.equals(own.branch(), state.branch()) ? previousBranch : own.branch();
      own = new State(null, null, state.email(), own.channel(), state.branch(), null);
    }
  }

  private void observeAbsence(Instant at) {
    if (own == null || !(setup.removes() || runs().isEmpty())) {
      return;
    }
    if (setup.removes()) {
      inferred &= at.equals(firstSeen);
    } else {
      vague |= !setup.versioned();
    }
    own = null;
    stored = false;
  }

  /** The times of each version's observations. */
  private List<List<Instant>> runs() {
    List<List<Instant>> runs = new ArrayList<>();
    State last = null;
    for (Instant at : tops.keySet()) {
      State state = stateAt(at);
      if (state != null) {
        if (!State.alike(last, state) || parted.contains(at)) {
          runs.add(new ArrayList<>());
        }
        runs.get(runs.size() - 1).add(at);
      }
      last = state;
    }
    return runs;
  }

  private State stateAt(Instant at) {
    Map.Entry<Instant, Seen> top = tops.floorEntry(at);
    State state = top == null ? null : top.getValue().state();
    return state == null || erased.isEmpty() ? state : state.without(erased);
  }

  State own() {
    return own;
  }

  String previousBranch() {
    return previousBranch;
  }

  /** The untracked value of the version that was observed at this time. */
  String noteAt(Instant at) {
    return erased.contains("note") ? null : notes.get(at).value();
  }

  boolean partedAt(Instant at) {
    return parted.contains(at);
  }

  /** Whether facts were given a placeholder, and the member has not been removed since. */
  boolean inferred() {
    return inferred;
  }

  /**
   * Whether corrections once left the member without a history, in a table of one row per member.
   * That row shows no gaps, so it may have outlived them, with its values of roles 0 and 3.
   */
  boolean vague() {
    return vague;
  }
}
