package dev.varve.internal.plan.member;

import dev.varve.internal.history.History;
import dev.varve.internal.history.Restatement;
import dev.varve.internal.history.Revision;
import dev.varve.internal.history.Scoping;
import dev.varve.internal.history.Version;
import dev.varve.internal.plan.member.PlannerInput.Event;
import dev.varve.internal.schema.EventColumns.Kind;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.TimelineRules;
import java.time.Instant;
import java.util.List;

/** Replaces one member's history by its ranges, and keeps track of those that are not yet due. */
record TimelinePlanner(
    PlanContext context,
    TimelineRules rules,
    MemberEvents events,
    Rejections rejections,
    MemberTally tally) {

  List<Revision> plan(List<SourceRow> rows, List<Version> stored) {
    if (rules.due() != null && !isHeldByThisInput()) {
      rows.forEach(tally::unchanged);
      return leaveAlone(stored);
    }
    if (rows.isEmpty()) {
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
    ranges.due().ifPresent(due -> hold(input(), due));
    restated
        .movedFrom(grain.tick(rules.settled()))
        .ifPresent(
            tick -> {
              tally.moved();
              events.record(Kind.MOVED, grain.start(tick));
            });
    return restated.rows();
  }

  /** Its rows stay, but for the extra column of a new role 6. So does what is held of it. */
  private List<Revision> leaveAlone(List<Version> stored) {
    Event held = events.held;
    if (held != null && isHeldByThisInput() && !rules.holds(held.at())) {
      tally.of(0).note(Fault.UNLISTED, tally::name);
    } else if (held != null) {
      hold(String.valueOf(held.file()), held.at());
    }
    return new History(context.debuts(), stored, events.past, Scoping.NONE).rows();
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

  private void hold(String input, Instant due) {
    events.recordHeld(input, due);
    tally.all().hold(input, due);
  }

  private boolean isHeldByThisInput() {
    String name = rules.due() == null ? input() : rules.due().heldAs();
    return events.held != null && name.equals(events.held.file());
  }

  private String input() {
    return context.extracts().get(0).name();
  }
}
