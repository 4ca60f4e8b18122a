package dev.varve.internal.plan.member;

import dev.varve.internal.catalyst.SqlValue;
import dev.varve.internal.history.Effect;
import dev.varve.internal.history.Outcome;
import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Values;
import dev.varve.job.Role;
import org.jspecify.annotations.Nullable;

/** Counts what became of one member's rows, and names the member for the guards. */
final class MemberTally {

  private final @Nullable Values key;
  private final PlanContext context;
  private final Tally tally;
  private boolean alteredByChange;

  /** The last snapshot with scopes that closed the member. */
  private @Nullable ExtractTally closedBy;

  private int gained;

  MemberTally(@Nullable Values key, PlanContext context, Tally tally) {
    this.key = key;
    this.context = context;
    this.tally = tally;
  }

  ExtractTally of(int extract) {
    return tally.extracts.get(extract);
  }

  /** Counts a row that does nothing. What a snapshot or a truncate only implies is no row. */
  void unchanged(SourceRow row) {
    if (!row.implied()) {
      of(row.extract()).count(Outcome.UNCHANGED, 1);
    }
  }

  void repeated(SourceRow row) {
    of(row.extract()).repeats++;
    unchanged(row);
  }

  void applied(SourceRow row, Effect effect) {
    ExtractTally extract = of(row.extract());
    Outcome outcome = effect.outcome();
    if (effect.alters()) {
      extract.count(outcome, 1);
    } else {
      unchanged(row);
    }
    if (effect.alters() && context.scopes(row.extract()) != null) {
      extract.count(effect.scope(), outcome, 1);
      closedBy = outcome == Outcome.CLOSED ? extract : closedBy;
    }
    if (outcome == Outcome.CLOSED) {
      altered(row, row.implied() && !row.isSnapshot() ? Fault.TRUNCATED : Fault.CLOSED);
    } else if (outcome == Outcome.CHANGED || outcome == Outcome.OVERWRITTEN) {
      altered(row, Fault.CHANGED);
      effect.changed.stream().forEach(column -> tally.changesByColumn[column]++);
    }
    for (int column : effect.held.stream().toArray()) {
      if (context.rules().roles().get(column) == Role.FIXED) {
        extract.note(
            Fault.FIXED_CHANGED, () -> where(row) + ", column " + context.attribute(column));
      }
    }
    if (context.isStatic()) {
      noteDifference(outcome, effect, extract);
    }
  }

  private void altered(SourceRow row, Fault how) {
    of(row.extract()).note(how, this::name);
    if (!row.isSnapshot() && !alteredByChange) {
      alteredByChange = true;
      tally.alteredByChanges++;
    }
  }

  private void noteDifference(Outcome outcome, Effect effect, ExtractTally extract) {
    if (outcome == Outcome.ADDED || outcome == Outcome.MISSING) {
      extract.note(
          Fault.STATIC_CHANGED, () -> name() + (outcome == Outcome.ADDED ? " is new" : " is gone"));
    } else if (!effect.held.isEmpty()) {
      String column = context.attribute(effect.held.nextSetBit(0));
      extract.note(Fault.STATIC_CHANGED, () -> name() + " has another " + column);
    }
  }

  /** Keeps the number of current members in step with a row that is revised. */
  void revised(boolean wasCurrent, boolean isCurrent) {
    gained += (isCurrent ? 1 : 0) - (wasCurrent ? 1 : 0);
  }

  /** Call this when all rows have been revised. */
  void finish() {
    tally.gained += gained;
    if (gained < 0 && closedBy != null) {
      closedBy.note(Fault.LOST, this::name);
    }
  }

  void moved() {
    tally.moved++;
  }

  /** The figures of the whole partition. */
  Tally all() {
    return tally;
  }

  /** The member, with the time and file of one of its rows. */
  String where(SourceRow row) {
    Rank rank = Screening.rank(row);
    return name()
        + (rank.snapshot() ? "" : " at " + rank.at())
        + (row.file() == null ? "" : " in " + row.file());
  }

  /** Such as {@code shop=7, sku=A}. */
  String name() {
    return key == null ? "a truncate" : SqlValue.text(key, context.shape().key());
  }
}
