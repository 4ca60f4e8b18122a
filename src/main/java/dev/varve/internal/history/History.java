package dev.varve.internal.history;

import dev.varve.internal.schema.VersionColumns;
import dev.varve.job.Job.Deletes;
import dev.varve.job.Role;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's history while a load is applied to it.
 *
 * <p>Give it the top observation of each tick, oldest first, and then ask for its {@link #rows}.
 * Each observation meets the history as those before it left it, so a backfill has the result of
 * one load per snapshot.
 */
public final class History {

  private final Rules rules;
  private final Past past;
  private final List<Version> stored;

  /** Versions from when the job still kept history. They keep their times. */
  private final List<Version> frozen;

  /** The tick of the member's newest observation before this load. */
  private final long newest;

  /** Whether the member's values come from an earlier load. */
  private boolean wasKnown;

  private Timeline timeline = new Timeline();
  private @Nullable MemberValues member;
  private @Nullable Placeholder placeholder;
  private boolean removed;
  private boolean paintedPast;
  private boolean observed;

  /** Whether the member is gone, and its only row does not show since when. */
  private boolean markedInPlace;

  public History(Rules rules, List<Version> stored, Past past) {
    this.rules = rules;
    this.past = past;
    this.stored = stored.stream().sorted(Comparator.comparingLong(Version::start)).toList();

    List<Version> live =
        this.stored.stream().filter(row -> !row.withdrawn() && !row.inferred()).toList();
    frozen = live.subList(0, rules.versioned() ? 0 : Math.max(0, live.size() - 1));
    for (Version row : live.subList(frozen.size(), live.size())) {
      boolean followsVersion = timeline.at(row.start() - 1) != null;
      if (!row.deleted()) {
        timeline.add(row.start(), row.end(), row.values());
      } else if (!followsVersion) {
        markedInPlace = true;

        timeline.add(row.start(), Math.max(row.start() + 1, past.newest()), row.values());
      }
      member = new MemberValues(rules, row.values(), row.companions());
    }
    wasKnown = member != null;
    placeholder = frozen.isEmpty() ? Placeholder.among(this.stored, rules, past) : null;
    newest = Math.max(past.newest(), timeline.newest());
  }

  /** Whether no two of the stored versions overlap. Nothing here is defined otherwise. */
  public boolean sound() {
    List<Version> live = stored.stream().filter(row -> !row.withdrawn()).toList();
    return IntStream.range(1, live.size()).noneMatch(i -> live.get(i - 1).overlaps(live.get(i)));
  }

  /** Applies an observation, and notes in {@code effect} the columns in which it differs. */
  public Outcome observe(Observation observation, Effect effect) {
    long tick = rules.grain().tick(observation.rank().at());
    Values seen = observation.values();
    if (!observed) {
      unfillColumnsAfter(tick);
      observed = true;
    }
    // Before its only row, a key of a table that removes members may have been another member's.
    boolean ownPast = settledAt(tick) && !(removes() && timeline.at(tick) == null);
    if (ownPast && seen != null && member != null) {
      member.observe(seen, true, effect); // which only notes what is held
    }
    if (settledAt(tick) || (observable(tick) && past.outranks(observation.rank()))) {
      return seen == null ? Outcome.STILL_ABSENT : Outcome.UNCHANGED;
    }
    if (seen == null) {
      return observeAbsence(tick);
    }
    Values before = timeline.at(tick);
    if (member == null) {
      member = MemberValues.first(rules, seen);
      paint(tick, seen);
      return Outcome.ADDED;
    }
    member.observe(seen, wasKnown && tick < newest, effect);
    Values values = member.inNewVersion(seen);
    if (before == null) {
      return observeInGap(tick, values);
    }
    if (rules.oneVersion(before, seen)) {
      amend(tick, before, seen, effect);
      return effect.changed().isEmpty() ? Outcome.UNCHANGED : Outcome.OVERWRITTEN;
    }
    for (int column = 0; column < seen.size(); column++) {
      if (!rules.roles().get(column).memberWide() && before.contradicts(seen, column)) {
        effect.changed().set(column);
      }
    }
    paint(tick, values);
    return Outcome.CHANGED;
  }

  /** What was filled in when a column or a field came need not have been true before. */
  private void unfillColumnsAfter(long tick) {
    for (int i = 0; tick < newest && i < rules.roles().size(); i++) {
      int column = i;
      if (rules.roles().get(column).versioned()) {
        unfill(tick, past.debut(column), values -> values.withUnknown(column));
        stored.stream()
            .flatMap(row -> row.values().fieldDebuts(column).stream())
            .distinct()
            .forEach(debut -> unfill(tick, debut, values -> values.before(column, debut)));
      }
    }
  }

  private void unfill(long tick, long debut, UnaryOperator<Values> forget) {
    if (debut > tick && past.after(debut - 1) != VersionColumns.OPEN) {
      timeline.unfill(past.after(debut - 1), forget);
    }
  }

  /** Where members never end, a snapshot that lacked this one said nothing of it. */
  private boolean observable(long tick) {
    return rules.endsMembers() || timeline.at(tick) != null;
  }

  /** Whether the table keeps nothing of this time that an observation could repair. */
  private boolean settledAt(long tick) {
    return (removes() && tick < newest) || tick < frozenUntil();
  }

  private long frozenUntil() {
    return frozen.isEmpty() ? Long.MIN_VALUE : frozen.get(frozen.size() - 1).end();
  }

  private boolean removes() {
    return rules.deletes() == Deletes.REMOVE && rules.endsMembers();
  }

  private Outcome observeAbsence(long tick) {
    if (timeline.at(tick) == null) {
      return Outcome.STILL_ABSENT;
    }
    if (!rules.endsMembers()) {
      return Outcome.MISSING;
    }
    if (removes()) {
      // A correction of what filled a placeholder in is no delete: the member has not been yet.
      if (placeholder == null || timeline.presentBefore(tick)) {
        placeholder = null;
        removed = true;
      }
      timeline = new Timeline();
      forgetValues();
      return Outcome.CLOSED;
    }
    long until = paint(tick, null);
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

  private Outcome observeInGap(long tick, Values values) {
    boolean returns = timeline.presentBefore(tick);
    if (!returns && !rules.endsMembers() && !rules.versioned()) {
      return Outcome.UNCHANGED; // such a table only ever gains members
    }
    long until = paint(tick, values);
    if (returns || until == VersionColumns.OPEN) {
      return Outcome.RETURNED;
    }
    Values next = timeline.at(until);
    boolean onlyStartsEarlier =
        !rules.versioned() || (next != null && rules.oneVersion(values, next));
    return onlyStartsEarlier ? Outcome.UNCHANGED : Outcome.CHANGED;
  }

  /** Fills new columns into the version at {@code tick}, and overwrites its untracked ones. */
  private void amend(long tick, Values before, Values seen, Effect effect) {
    boolean late = wasKnown && tick < newest;
    boolean keepsUntracked = late && !timeline.lateAt(tick);
    Values after = before;
    for (int column = 0; column < seen.size(); column++) {
      Role role = rules.roles().get(column);
      boolean fills = role.versioned() && before.filledBy(seen, column);
      if (seen.known(column) && (fills || (role == Role.UNTRACKED && !keepsUntracked))) {
        effect.changed().set(column, !Objects.equals(before.get(column), seen.get(column)));
        after = after.withFrom(column, seen);
        paintedPast |= late;
      }
    }
    timeline.amend(tick, after);
  }

  /** Sets the state from {@code tick} until the next observation, and returns that one's tick. */
  private long paint(long tick, @Nullable Values values) {
    long until =
        Math.min(timeline.after(tick), observable(tick) ? past.after(tick) : VersionColumns.OPEN);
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
    List<Version> open =
        stored.stream().filter(row -> row.withdrawn() || row.start() >= frozenUntil()).toList();
    return new Claims(rules, member, frozen, open, placeholder, removed).settle(spans());
  }

  /** The rows that the timeline calls for, in this kind of table. */
  private List<Span> spans() {
    List<Span> spans = timeline.spans(rules);
    if (spans.isEmpty()) {
      return spans;
    }
    if (rules.versioned()) {
      return rules.deletes() == Deletes.MARK ? withMarkers(spans) : spans;
    }
    Span all = spans.stream().reduce(Span::joinedWith).orElseThrow();
    boolean marked = rules.deletes() == Deletes.MARK && all.end() != VersionColumns.OPEN;
    return List.of(
        marked ? new Span(all.start(), VersionColumns.OPEN, all.values(), false, true) : all);
  }

  private static List<Span> withMarkers(List<Span> spans) {
    List<Span> marked = new ArrayList<>();
    for (int i = 0; i < spans.size(); i++) {
      Span span = spans.get(i);
      long next = i + 1 < spans.size() ? spans.get(i + 1).start() : VersionColumns.OPEN;
      marked.add(span);
      if (span.end() != next) {
        marked.add(new Span(span.end(), next, span.values(), false, true));
      }
    }
    return marked;
  }
}
