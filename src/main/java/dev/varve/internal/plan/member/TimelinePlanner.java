package dev.varve.internal.plan.member;

import dev.varve.internal.history.History;
import dev.varve.internal.history.Outcome;
import dev.varve.internal.history.Restatement;
import dev.varve.internal.history.Restatement.Tenure;
import dev.varve.internal.history.Revision;
import dev.varve.internal.history.Scoping;
import dev.varve.internal.history.Version;
import dev.varve.internal.schema.EventColumns.Kind;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.internal.schema.Validity;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces one member's history by its ranges, and keeps track of those that are not yet due. */
record TimelinePlanner(
    PlanContext context,
    TimelineRules rules,
    MemberEvents events,
    Rejections rejections,
    MemberTally tally) {

  List<Revision> plan(List<SourceRow> rows, List<Version> stored) {
    if (rows.isEmpty() || (rules.due() != null && !isHeldByThisInput())) {
      rows.forEach(tally::unchanged);
      return leaveAlone(stored);
    }
    if (rows.stream().anyMatch(row -> row.problem() != null)) {
      if (rejections.key() == null) {
        tally.of(0).note(Fault.NAMELESS, () -> String.valueOf(rows.get(0).problem()));
      }
      rejections.rejectTimeline(rows, null);
      return leaveAlone(stored);
    }
    RangeRows ranges = new RangeRows(rows, rules);
    if (ranges.flaw() != null) {
      rejections.rejectTimeline(rows, ranges.flaw());
      return leaveAlone(stored);
    }
    Grain grain = context.rules().grain();
    Restatement restated =
        new Restatement(
            context.debuts(),
            stored,
            events.past,
            ranges.shown(grain, events.erasure),
            events.erasure.any());
    count(rows, ranges, restated);
    hold(ranges.hold(input()));
    return rowsOf(restated);
  }

  private List<Revision> rowsOf(Restatement restated) {
    Grain grain = context.rules().grain();
    restated
        .movedFrom(grain.tick(rules.settled()))
        .ifPresent(
            tick -> {
              tally.moved();
              events.record(Kind.MOVED, grain.start(tick));
            });
    return restated.rows();
  }

  /** For a member without sound rows. Only an end that is due, or a new role 6, alters it. */
  private List<Revision> leaveAlone(List<Version> stored) {
    Hold held = events.held;
    if (held != null && isHeldByThisInput()) {
      note(Fault.UNLISTED, isDue(held.start()));
      hold(
          new Hold(
              input(),
              isDue(held.start()) ? null : held.start(),
              isDue(held.end()) ? null : held.end()));
      if (held.end() != null && isDue(held.end())) {
        return closeAt(context.rules().grain().tick(held.end()), stored);
      }
    } else if (held != null) {
      hold(held);
    }
    return new History(context.debuts(), stored, events.past, Scoping.NONE).rows();
  }

  private boolean isDue(@Nullable Instant time) {
    return time != null && !rules.holds(time);
  }

  private List<Revision> closeAt(long tick, List<Version> stored) {
    List<Tenure> until =
        stored.stream()
            .filter(row -> Validity.showsMember(row.deleted(), row.inferred()))
            .map(row -> new Tenure(row.start(), Math.min(row.end(), tick), row.values()))
            .filter(it -> Validity.isLive(it.start(), it.end()))
            .sorted(Comparator.comparingLong(Tenure::start))
            .toList();
    Restatement restated = new Restatement(context.debuts(), stored, events.past, until, true);
    tally.of(0).count(Outcome.CLOSED, restated.effect().outcome() == Outcome.CLOSED ? 1 : 0);
    return rowsOf(restated);
  }

  private void count(List<SourceRow> rows, RangeRows ranges, Restatement restated) {
    tally.applied(rows.get(0), restated.effect());
    if (!restated.effect().alters()) {
      rows.stream().skip(1).forEach(tally::unchanged);
    }
    tally.all().held += ranges.held();
    tally.all().adjoining += ranges.adjoining();
    note(Fault.NEAR_MISS, rules.ranges().end() == null && ranges.nearlyAdjoin());
    note(Fault.WITHDRAWN, restated.withdraws());
    note(Fault.SHORTENED, restated.losesBeginning());
  }

  private void note(Fault fault, boolean found) {
    if (found) {
      tally.of(0).note(fault, tally::name);
    }
  }

  private void hold(Hold held) {
    held.toEvent(context.loadId())
        .ifPresent(
            event -> {
              events.put(event);
              tally.all().hold(held.input(), event.at());
            });
  }

  private boolean isHeldByThisInput() {
    String name = rules.due() == null ? input() : rules.due().heldAs();
    return events.held != null && name.equals(events.held.input());
  }

  private String input() {
    return context.extracts().get(0).name();
  }
}
