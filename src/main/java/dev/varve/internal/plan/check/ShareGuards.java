package dev.varve.internal.plan.check;

import dev.varve.internal.history.Outcome;
import dev.varve.internal.plan.compare.ScopeSurvey;
import dev.varve.internal.plan.compare.ScopeSurvey.Scope;
import dev.varve.internal.plan.member.ExtractTally;
import dev.varve.internal.plan.member.Fault;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.Extract;
import dev.varve.job.Guards;
import dev.varve.job.Guards.Limit;
import dev.varve.job.Job;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Refuses a load that closes or changes too large a share of the members. */
record ShareGuards(Job job, List<Extract> extracts, Tally tally, ScopeSurvey scopes, long current) {

  void check(int position) {
    ExtractTally found = tally.extracts.get(position);
    if (!extracts.get(position).isSnapshot()) {
      checkChanges(position);
    } else if (scopes.isScoped()) {
      checkScopes(position);
    } else {
      long closed = found.count(Outcome.CLOSED);
      long changed = found.count(Outcome.CHANGED) + found.count(Outcome.OVERWRITTEN);
      long members =
          closed
              + changed
              + found.count(Outcome.UNCHANGED)
              - found.repeats
              + found.count(Outcome.MISSING)
              + found.unobserved;
      if (job.deletes() == Job.Deletes.IGNORE) { // Those that it lacks are in no count.
        members = Math.max(members, current);
      }
      check(position, Fault.CLOSED, closed, members, "", job.guards().maxClosed());
      check(position, Fault.CHANGED, changed, members, "", job.guards().maxChanged());
    }
  }

  private void checkChanges(int position) {
    long truncated = tally.extracts.get(position).count(Fault.TRUNCATED);
    check(
        position,
        Fault.TRUNCATED,
        truncated,
        Math.max(current, truncated),
        " by a truncate",
        job.guards().maxClosed());
    // An end in a timeline is stated, as a delete is, and so only a job's own limit judges it.
    if (extracts.get(position).isWhole() && !byDefault()) {
      long closed = tally.extracts.get(position).count(Outcome.CLOSED);
      check(position, Fault.CLOSED, closed, current, "", job.guards().maxClosed());
    }
    if (current > 0) {
      check(
          position, Fault.CHANGED, tally.alteredByChanges, current, "", job.guards().maxChanged());
    }
  }

  /** A small scope may well lose most of its members, so only a job's own limit judges it alone. */
  private void checkScopes(int position) {
    ExtractTally found = tally.extracts.get(position);
    if (byDefault() && found.count(Fault.LOST) > 0) {
      long lost = tally.extracts.stream().mapToLong(it -> it.count(Fault.LOST)).sum();
      check(
          position,
          Fault.LOST,
          lost,
          current,
          lost > found.count(Fault.LOST) ? " together with the other snapshots" : "",
          job.guards().maxClosed());
    }
    for (Scope scope : scopes.of(position)) {
      long closed = found.count(scope.id(), Outcome.CLOSED);
      long changed =
          found.count(scope.id(), Outcome.CHANGED) + found.count(scope.id(), Outcome.OVERWRITTEN);
      long newcomers =
          found.count(scope.id(), Outcome.ADDED) + found.count(scope.id(), Outcome.RETURNED);
      long members = scope.rows() - newcomers + closed;
      check(
          position,
          Fault.CLOSED,
          closed,
          members,
          " of " + scope.name(),
          byDefault() ? null : job.guards().maxClosed());
      check(
          position,
          Fault.CHANGED,
          changed,
          members,
          " of " + scope.name(),
          job.guards().maxChanged());
    }
  }

  private boolean byDefault() {
    return Objects.equals(job.guards().maxClosed(), Guards.DEFAULT.maxClosed());
  }

  private void check(
      int position, Fault fault, long count, long members, String which, @Nullable Limit limit) {
    if (limit == null || !limit.isExceededBy(count, members)) {
      return;
    }
    String verb = fault == Fault.CHANGED ? "change" : "close";
    String setting = "`guards.max_" + verb + "d`";
    throw LoadChecks.refusal(
        extracts.get(position),
        String.format(
            Locale.ROOT,
            "would %s %,d of %,d current members%s, more than the share of %s that %s allows",
            verb,
            count,
            members,
            which,
            limit.share(),
            setting),
        tally.extracts.get(position).offenders(fault),
        count,
        "Check the export. " + LoadChecks.FORCE + ", or raise " + setting + ".");
  }
}
