package dev.varve.internal.history;

import dev.varve.internal.history.Sweep.Step;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.job.Role;
import java.time.Instant;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One member's history while a load is applied to it.
 *
 * <p>{@link #sweep} its observations, {@link #apply} the result, and then ask for its {@link
 * #rows}. Each observation meets the history as those before it left it, so a backfill has the
 * result of one load per snapshot.
 */
public final class History {

  private final Rules rules;
  private final Debuts debuts;
  private final Past past;
  private final Recall recall;
  private final List<Version> stored;

  private final List<Version> frozen;

  /** The tick of the member's newest observation before this load. */
  private final long newest;

  /** The same, as far as the ledger and the events tell. */
  private final long newestOnRecord;

  /** Where members are removed, nothing before the newest observation that stays is repaired. */
  private long settledUntil;

  /** Whether the member's values come from an earlier load. */
  private boolean wasKnown;

  private Timeline timeline = new Timeline();
  private @Nullable MemberValues member;
  private @Nullable Placeholder placeholder;
  private boolean removed;
  private boolean paintedPast;

  /** Whether the member is gone, and its only row does not show since when. */
  private boolean markedInPlace;

  public History(Debuts debuts, List<Version> stored, Past past, Scoping scoping) {
    this.rules = debuts.rules();
    this.debuts = debuts;
    this.past = past;
    this.stored = stored.stream().sorted(Comparator.comparingLong(Version::start)).toList();
    List<Version> live =
        this.stored.stream().filter(row -> !row.withdrawn() && !row.inferred()).toList();
    frozen = Claims.frozen(this.stored, rules);
    Version last = live.isEmpty() ? null : live.get(live.size() - 1);
    recall = new Recall(debuts, past, timeline, scoping);
    newestOnRecord = recall.times.newest(last != null && last.current() ? last.values() : null);
    for (Version row : live.subList(frozen.size(), live.size())) {
      boolean followsVersion = timeline.at(row.start() - 1) != null;
      if (!row.deleted()) {
        timeline.add(row.start(), row.end(), row.values());
      } else if (!followsVersion) {
        markedInPlace = true;
        timeline.add(row.start(), Math.max(row.start() + 1, newestOnRecord), row.values());
      }
    }
    newest = Math.max(newestOnRecord, timeline.newest());
    settledUntil = newest;
    if (last != null) {
      Unspoken unspoken = new Unspoken(recall);
      unspoken.mark();
      recall.refresh();
      member = new MemberValues(rules, unspoken.inMember(last.values()), last.companions());
    }
    wasKnown = member != null;
    paintedPast = debuts.concernsEveryMember();
    placeholder = frozen.isEmpty() ? Placeholder.among(this.stored, rules, past) : null;
  }

  /** What earlier loads knew of the member. Ask before {@link #apply}. */
  public Hindsight hindsight() {
    return new Hindsight(recall, newestOnRecord);
  }

  /** Works out what observations, given by rank, would do. It changes nothing yet. */
  public Sweep sweep(List<Observation> observations) {
    return new Sweep(recall, observations, newest).run();
  }

  /** Applies a sweep, once. An observation that a higher one of its tick hides has no effect. */
  public Map<Integer, Effect> apply(Sweep sweep) {
    if (sweep.vacated.contains(newest)) {
      settledUntil = Objects.requireNonNullElse(sweep.occupied.lower(newest), newest);
    }
    Map<Integer, Effect> effects = new HashMap<>();
    Effect effect = new Effect();
    for (Step step : sweep.steps) {
      if (step.source() != Sighting.RECALLED) {
        effect = effects.computeIfAbsent(step.source(), any -> new Effect());
      }
      effect.note(observe(step, effect), step.scope());
    }
    sweep.vacated.forEach(timeline::allowJoin);
    return effects;
  }

  private Outcome observe(Step step, Effect effect) {
    long tick = step.tick();
    Values seen = step.values();
    // Before its only row, a key of a table that removes members may have been another member's.
    boolean ownPast = settledAt(tick) && !(rules.removes() && timeline.at(tick) == null);
    if (ownPast && seen != null && member != null) {
      member.observe(seen, true, effect); // which only notes what is held
    }
    if (settledAt(tick)) {
      return seen == null ? Outcome.STILL_ABSENT : Outcome.UNCHANGED;
    }
    if (seen == null) {
      return observeAbsence(step);
    }
    Values before = timeline.at(tick);
    if (member == null) {
      member = MemberValues.first(rules, seen);
      paint(step, seen);
      return Outcome.ADDED;
    }
    member.observe(seen, wasKnown && tick < newest, effect);
    Values values = member.inNewVersion(seen);
    if (before == null) {
      return observeInGap(step, values);
    }
    Values shown = debuts.inVersionFrom(timeline.start(tick), before);
    if (rules.oneVersion(shown, seen) && !losesValue(before, seen)) {
      amend(step, before, seen, effect);
      return effect.changed.isEmpty() ? Outcome.UNCHANGED : Outcome.OVERWRITTEN;
    }
    for (int column = 0; column < seen.size(); column++) {
      if (!rules.roles().get(column).memberWide() && shown.contradicts(seen, column)) {
        effect.changed.set(column);
      }
    }
    paint(step, values);
    return Outcome.CHANGED;
  }

  /** Whether the only observation that had spoken of a column has been taken back. */
  private boolean losesValue(Values before, Values seen) {
    for (int column = 0; column < seen.size(); column++) {
      if (rules.roles().get(column).versioned() && before.known(column) && !seen.known(column)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the table keeps nothing of this time that an observation could repair. */
  private boolean settledAt(long tick) {
    return (rules.removes() && tick < settledUntil) || tick < Claims.frozenUntil(frozen);
  }

  private Outcome observeAbsence(Step step) {
    long tick = step.tick();
    if (timeline.at(tick) == null) {
      return Outcome.STILL_ABSENT;
    }
    if (!rules.endsMembers()) {
      return Outcome.MISSING;
    }
    if (rules.removes()) {
      // A correction of what filled a placeholder in is no delete: the member has not been yet.
      if (placeholder == null || timeline.presentBefore(tick)) {
        placeholder = null;
        removed = true;
      }
      timeline = new Timeline();
      forgetValues();
      return Outcome.CLOSED;
    }
    long until = paint(step, null);
    if (frozen.isEmpty() && !timeline.presentBefore(VersionColumns.OPEN)) {
      forgetValues();
    }
    // A table with one row per member cannot show a gap.
    boolean hidden = markedInPlace || (!rules.versioned() && timeline.at(until) != null);
    return hidden ? Outcome.STILL_ABSENT : Outcome.CLOSED;
  }

  /** A member with no history left is new to the next observation, as it is to the next load. */
  private void forgetValues() {
    member = null;
    wasKnown = false;
  }

  private Outcome observeInGap(Step step, Values values) {
    boolean returns = timeline.presentBefore(step.tick());
    if (!returns && !rules.endsMembers() && !rules.versioned()) {
      return Outcome.UNCHANGED; // such a table only ever gains members
    }
    long until = paint(step, values);
    if (returns || until == VersionColumns.OPEN) {
      return Outcome.RETURNED;
    }
    Values next = timeline.at(until);
    boolean onlyStartsEarlier =
        !rules.versioned() || (next != null && rules.oneVersion(values, next));
    return onlyStartsEarlier ? Outcome.UNCHANGED : Outcome.CHANGED;
  }

  /** Overwrites the untracked columns of a version, and notes which others are spoken of by now. */
  private void amend(Step step, Values before, Values seen, Effect effect) {
    long tick = step.tick();
    boolean late = wasKnown && tick < newest;
    boolean keepsUntracked = late && !timeline.lateAt(tick);
    Values overwritten = before;
    BitSet filled = new BitSet();
    for (int column = 0; column < seen.size(); column++) {
      Role role = rules.roles().get(column);
      boolean fills = role.versioned() && before.filledBy(seen, column);
      if (fills || (role == Role.UNTRACKED && seen.known(column) && !keepsUntracked)) {
        if (!Objects.equals(before.get(column), seen.get(column))) {
          effect.changed.set(column);
        }
        filled.set(column, fills);
        overwritten = fills ? overwritten : overwritten.withFrom(column, seen);
        paintedPast |= late;
      }
    }
    timeline.amend(tick, overwritten);
    if (!filled.isEmpty()) {
      timeline.split(tick);
      timeline.split(step.until());
      filled.stream()
          .forEach(column -> timeline.revise(tick, tick + 1, it -> it.withFrom(column, seen)));
    }
  }

  /** Sets the state until the next observation, and returns that one's tick. */
  private long paint(Step step, @Nullable Values values) {
    long tick = step.tick();
    long until = Math.min(timeline.after(tick), step.until());
    timeline.paint(tick, until, values, tick < newest);
    paintedPast |= tick <= newest;
    markedInPlace &= tick < newest;
    return until;
  }

  /** Whether a fact from before this load may now belong to another of the given rows. */
  public boolean moved(List<Revision> rows) {
    boolean matchedByTime = rules.versioned() || !frozen.isEmpty();
    return paintedPast
        && rows.stream().anyMatch(matchedByTime ? Revision::retimed : Revision::comesOrGoes);
  }

  /**
   * The start of the first of the given rows, if it took the place of a placeholder and nothing
   * shows that yet. Loads with an observation at that time or before must find it in their {@link
   * Past}. No other load can take the version back, or move its start.
   */
  public Optional<Instant> filledInAt(List<Revision> rows) {
    Version first = placeholder == null ? null : rows.get(0).after();
    return first == null || Placeholder.showsIn(first, rules) || past.filledIn(first.start())
        ? Optional.empty()
        : Optional.of(rules.grain().start(first.start()));
  }

  /** Every row that the member had or now has: its history in order, and then the others. */
  public List<Revision> rows() {
    return new Claims(rules, member, stored, placeholder, removed)
        .settle(timeline.spans(rules, debuts));
  }
}
