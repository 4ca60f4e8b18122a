package dev.varve.internal.history;

import dev.varve.internal.history.Agenda.Item;
import dev.varve.internal.history.Agenda.Status;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.job.Role;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * Works out a member's state in each tick that a load affects. From a tick with something new it
 * follows the earlier loads' observations, until the state is the stored one again. After whole
 * rows that is at once, while a patch runs forward until the next observation of its column.
 */
public final class Sweep {

  /**
   * The member's state from one tick until its next observation.
   *
   * @param values null if it is absent
   * @param source the position of the observation that it counts for, or {@link Sighting#RECALLED}
   * @param scope the one that the member is in, or has just left
   */
  record Step(long tick, long until, @Nullable Values values, int source, long scope) {}

  private final Rules rules;
  private final Timeline stored;
  private final Recall recall;
  private final Agenda agenda;
  private final Fold fold;

  final List<Observation> observations;
  final List<Step> steps = new ArrayList<>();

  /** The ticks in which nothing observes the member any more. */
  final List<Long> vacated = new ArrayList<>();

  /** The other ticks that were visited. */
  final NavigableSet<Long> occupied = new TreeSet<>();

  private final Map<Integer, Integer> doubts = new TreeMap<>();
  private final Map<Instant, Attendance> attendance = new TreeMap<>();
  private boolean guessed;

  /** Whether the state that the last visit left differs from the stored one. */
  private boolean astray;

  Sweep(Recall recall, List<Observation> observations, long newest) {
    this.rules = recall.rules;
    this.stored = recall.stored;
    this.recall = recall;
    this.observations = observations;
    this.agenda = new Agenda(recall, observations);
    this.fold = new Fold(recall, newest);
  }

  Sweep run() {
    NavigableSet<Long> ticks = agenda.ticks();
    Values state = null;
    while (!ticks.isEmpty()) {
      long tick = ticks.first();
      ticks.remove(tick);
      if (astray) {
        fold.resume(state);
      } else {
        fold.reset(tick);
      }
      state = visit(tick);
      long next = astray ? recall.times.next(tick, state) : VersionColumns.OPEN;
      if (next != VersionColumns.OPEN) {
        ticks.add(next);
      }
    }
    for (int column = 0; astray && state != null && column < state.size(); column++) {
      guessed |= state.isForgotten(column) && rules.roles().get(column).overwrites();
    }
    return this;
  }

  /** Adds up the observations of one tick, and returns the state in which they leave the member. */
  private @Nullable Values visit(long tick) {
    Values before = fold.state();
    Register register = new Register();
    Step counted = new Step(tick, tick, null, Sighting.RECALLED, 0);
    List<Step> missing = new ArrayList<>();
    boolean outranked = false;
    boolean observed = false;
    for (Item item : agenda.at(tick)) {
      Sighting seen = item.sighting();
      Values was = fold.state();
      boolean observes = take(item, register);
      observed |= observes;
      // Where members never end, an absence is only counted.
      boolean idle = seen.isFresh() && seen.values() == null && !rules.endsMembers();
      if (seen.isFresh() && (observes || (!idle && counted.source() == Sighting.RECALLED))) {
        long scope = recall.scoping.of(ObjectUtils.firstNonNull(fold.state(), was));
        Step step = new Step(tick, tick, null, seen.source(), scope);
        if (idle) {
          missing.add(step);
        } else {
          counted = step;
          missing.clear();
        }
      }
      if (!idle) {
        outranked = item.status() == Status.STANDS && (outranked || seen.isWhole(recall.debuts));
      }
    }
    Values sum = fold.state();
    Values after = outranked ? stored.at(tick) : sum == null ? null : fold.settled(sum, tick);
    astray = !outranked && !isStored(after, tick);
    if (!outranked) {
      guessed |= fold.guessed;
      steps.add(
          new Step(
              tick,
              recall.times.next(tick, after),
              told(after, tick),
              counted.source(),
              counted.scope()));
    }
    fold.doubts.forEach(doubts::putIfAbsent);
    steps.addAll(missing);
    (observed ? occupied : vacated).add(tick);
    register.report(recall, before, after, attendance::put);
    return after;
  }

  /** Tells whether the member was observed. */
  private boolean take(Item item, Register register) {
    if (item.status() == Status.RETRACTED) {
      fold.retract(item.sighting());
    }
    if (item.status() == Status.RETRACTED || item.status() == Status.MOVED) {
      return false;
    }
    boolean observes = fold.take(item.sighting(), item.status() == Status.ADDED);
    register.note(item.sighting(), observes);
    return observes;
  }

  /** Only what this load's observations say can fill, or contradict, a first value. */
  private @Nullable Values told(@Nullable Values state, long tick) {
    Values shown = stored.at(tick);
    Values told = state;
    for (int column = 0; told != null && column < told.size(); column++) {
      if (rules.roles().get(column).keepsFirst() && !fold.isGiven(column)) {
        told = told.withUnknown(column);
      } else if (told.isForgotten(column)) {
        told = shown == null ? told.withUnknown(column) : told.withFrom(column, shown);
      } else if (rules.roles().get(column).overwrites()
          && fold.isFresh(column)
          && !told.known(column)) {
        told = told.with(column, null); // What had given it a value is gone.
      }
    }
    return told;
  }

  private boolean isStored(@Nullable Values state, long tick) {
    Values shown = stored.at(tick);
    if (state == null || shown == null) {
      return state == null && stored.assumedAt(tick, rules) == null;
    }
    for (int column = 0; column < state.size(); column++) {
      // An untracked value may be another in the current version, so it must get there.
      boolean travels = rules.roles().get(column) == Role.UNTRACKED && fold.isFresh(column);
      boolean differs = travels || state.isForgotten(column) || !state.agrees(shown, column);
      if (differs && !rules.roles().get(column).keepsFirst()) {
        return false;
      }
    }
    return true;
  }

  /** The earliest tick that it has visited. It has looked at the state before that, too. */
  public long firstTick() {
    return agenda.ticks().stream().findFirst().orElse(VersionColumns.OPEN);
  }

  /** By observation, a column in which it matters what a change means by leaving it out. */
  public Map<Integer, Integer> doubts() {
    return doubts;
  }

  /** Whether the result needed a value that is forgotten, and so may depend on arrival. */
  public boolean guessed() {
    return guessed || agenda.guessed;
  }

  /** What events must record of the scoped snapshots, by as-of. */
  public Map<Instant, Attendance> attendance() {
    return attendance;
  }

  /** What they must record of rows' own times. */
  public List<Past.OwnTime> ownTimes() {
    return agenda.ownTimes;
  }
}
