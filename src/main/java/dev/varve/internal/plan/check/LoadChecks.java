package dev.varve.internal.plan.check;

import dev.varve.internal.history.Outcome;
import dev.varve.internal.plan.compare.ScopeSurvey;
import dev.varve.internal.plan.member.ExtractTally;
import dev.varve.internal.plan.member.Fault;
import dev.varve.internal.plan.member.PlanContext;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.internal.text.Wording;
import dev.varve.job.Guards.Limit;
import dev.varve.job.Job;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Refuses a load that breaks a rule or trips a guard. Each snapshot is judged by itself, oldest
 * first, as if it were loaded alone.
 */
public record LoadChecks(
    Job job,
    PlanContext context,
    Tally tally,
    StoredDimension stored,
    ColumnChecks columns,
    ScopeSurvey scopes,
    boolean force) {

  static final String FORCE = "If this is right, run once with LoadOptions.force";

  public void enforce() {
    ShareGuards shares =
        new ShareGuards(job, context.extracts(), tally, scopes, stored.totals().current());
    for (int position = 0; position < context.extracts().size(); position++) {
      Extract extract = context.extracts().get(position);
      ExtractTally found = tally.extracts.get(position);
      columns.check(position);
      checkRules(extract, found);
      if (context.timelines() != null) {
        new TimelineChecks(job, context.timelines(), extract, tally, stored).enforce(force);
      }
      if (!force) {
        checkTime(extract, found);
        checkNotEmpty(extract, found);
        checkStatic(position, extract, found);
        shares.check(position);
        checkRejects(extract, found);
      }
    }
    if (!force) {
      checkRejectsOfAllChanges();
    }
  }

  /** What a load that passes must still tell. */
  public static List<String> warnings(Tally tally) {
    List<String> warnings = new ArrayList<>();
    for (ExtractTally found : tally.extracts) {
      warning(
              found,
              Fault.FORGOTTEN,
              "late data uncovered a value that a later one had replaced, so the history of %s may depend on the order of arrival: %s. Undo back to before their changes and load these together, or load a snapshot.")
          .ifPresent(warnings::add);
      warnings.addAll(TimelineChecks.warnings(found, tally));
    }
    return warnings;
  }

  /** Fills a text with the number of members that have a fault, and with their names. */
  static Optional<String> warning(ExtractTally found, Fault fault, String text) {
    long count = found.count(fault);
    String names =
        String.join("; ", found.offenders(fault))
            + (count > ExtractTally.MOST_OFFENDERS ? " and others" : "");
    return count == 0
        ? Optional.empty()
        : Optional.of(text.formatted(Wording.count(count, "member"), names));
  }

  private void checkRules(Extract extract, ExtractTally found) {
    refuseAny(
        Fault.BROKEN_HISTORY,
        extract,
        found,
        "cannot be applied to members whose stored versions overlap",
        "Another writer has damaged the table. `audit` lists the rows, and `adopt --repair` mends them.");
    if (job.badRows() == Job.BadRows.REFUSE) {
      String quarantine = "`bad_rows: quarantine` sets such rows aside and loads the rest.";
      refuseAny(Fault.BAD_ROW, extract, found, "has bad rows", "Mend the source. " + quarantine);
      refuseAny(
          Fault.DUPLICATE,
          extract,
          found,
          "has duplicate keys: different rows for one member at one time",
          remedyForDuplicates(extract) + quarantine);
      refuseAny(
          Fault.BAD_RANGES,
          extract,
          found,
          "has ranges that overlap, or that end before they start",
          "Mend the source, and check `key` and `timelines.end`. " + quarantine);
      refuseAny(
          Fault.SAME_TIME,
          extract,
          found,
          "has changes that contradict loaded ones of the same time and order",
          "If they are corrections, set `changes.same_time: correct`. If the source changes rows without moving their time, as with a delete that carries the row's old one, set it to `now`, which applies a member's newest at the load's as-of, or name a finer `order_by`. "
              + quarantine);
      refuseAny(
          Fault.LOWER_ORDER,
          extract,
          found,
          "has changes whose `order_by` is not above the one last loaded for their member",
          "If the numbers only ever rise, write `sequence` in place of `order_by`, which drops stale changes. If they start again, set `changes.order_restarts: true`. "
              + quarantine);
      refuseAny(
          Fault.OUT_OF_SEQUENCE,
          extract,
          found,
          "has changes whose time is more than a day at odds with their `sequence`",
          "Mend the times. If the log has begun anew, put a column before the others in `sequence` that rises with each log, or write `order_by` in its place. "
              + quarantine);
      refuseAny(
          Fault.LEFT_OUT,
          extract,
          found,
          "has changes that leave out a column which has a value, and that could mean null or unchanged",
          "Set `changes.partial.absent` to `clear` if it means null, or to `keep` if it means unchanged. If the column has another name now, map it with `rename`; if it is gone for good, give it role `ignore`. "
              + quarantine);
    }
    refuseAny(
        Fault.FIXED_CHANGED,
        extract,
        found,
        "changes values whose role is `fixed`",
        "Mend the source, or give the column another role.");
  }

  private String remedyForDuplicates(Extract extract) {
    if (extract.isSnapshot()) {
      return (scopes.isScoped()
              ? "The other row may be in another scope's snapshot of that time. "
              : "")
          + "Mend the source, or add to `key` the column that tells the rows apart. ";
    }
    boolean movesKeys = job.changes() != null && !job.changes().previousKey().isEmpty();
    return (movesKeys ? "One may be the delete that another row's `previous_key` stands for. " : "")
        + "Name in `order_by` or `effective_at` the column that orders them. ";
  }

  private void checkTime(Extract extract, ExtractTally found) {
    String remedy =
        "Check the time and `timezone`. " + FORCE + ", or raise `guards.max_days_ahead`.";
    TimelineRules timelines = context.timelines();
    Instant asOf = ObjectUtils.max(extract.asOf(), timelines == null ? null : timelines.asOf());
    if (asOf.isAfter(context.horizon()) && (extract.isWhole() || found.count(Fault.FUTURE) > 0)) {
      throw extract.refusal(
          "%s has the as-of %s, too far in the future. %s".formatted(extract.name(), asOf, remedy));
    }
    if (job.badRows() == Job.BadRows.REFUSE) {
      refuseAny(Fault.FUTURE, extract, found, "has changes too far in the future", remedy);
    }
  }

  private void checkNotEmpty(Extract extract, ExtractTally found) {
    // A late one can come from before every member, and so close none.
    boolean late = stored.hasSnapshotAfter(extract.asOf());
    boolean closesNone = (late && !scopes.isScoped()) || context.rules().ignoresAbsence();
    boolean hasMembers =
        found.count(Outcome.CLOSED) + found.count(Outcome.MISSING) > 0
            || (closesNone && stored.totals().current() > 0);
    boolean closesItsScope = scopes.isScoped() && found.rows == 0;
    if (extract.isSnapshot() && found.rows == found.rejected && hasMembers && !closesItsScope) {
      String remedy = "Check the export. " + FORCE + ".";
      throw found.rows == 0
          ? extract.refusal(
              extract.name() + " is an empty snapshot, but the dimension has members. " + remedy)
          : refusalOfRejects(
              extract,
              found,
              "is an empty snapshot once its bad rows are gone, but the dimension has members",
              remedy);
    }
  }

  private void checkStatic(int position, Extract extract, ExtractTally found) {
    boolean holdsMembers =
        stored.totals().current() > 0
            || (context.extracts().get(0).isSnapshot()
                && context
                    .extracts()
                    .get(0)
                    .asOf()
                    .isBefore(extract.isSnapshot() ? extract.asOf() : Instant.MAX)
                && tally.extracts.subList(0, position).stream().anyMatch(it -> it.rows > 0));
    if (holdsMembers) {
      refuseAny(
          Fault.STATIC_CHANGED,
          extract,
          found,
          "differs from the static dimension",
          "With LoadOptions.force new members are added and nothing else changes.");
    }
  }

  private void checkRejects(Extract extract, ExtractTally found) {
    Limit limit = job.guards().maxRejected();
    if (limit != null && limit.isExceededBy(found.rejected, found.rows)) {
      throw refusalOfRejects(
          extract,
          found,
          String.format(
              Locale.ROOT,
              "would have %,d of %,d rows quarantined, more than the share of %s that `guards.max_rejected` allows",
              found.rejected,
              found.rows,
              limit.share()),
          "Mend the source. " + FORCE + ", or raise `guards.max_rejected`.");
    }
  }

  /** Many small files can each stay under a limit that they exceed together. */
  private void checkRejectsOfAllChanges() {
    List<Extract> changes = context.extracts().stream().filter(it -> !it.isSnapshot()).toList();
    if (changes.size() > 1) {
      ExtractTally all = new ExtractTally();
      tally
          .extracts
          .subList(context.extracts().size() - changes.size(), context.extracts().size())
          .forEach(all::add);
      Extract first = changes.get(0);
      checkRejects(
          new Extract(
              first.kind(), "The changes from " + first.name() + " on", first.asOf(), Set.of()),
          all);
    }
  }

  static void refuseAny(
      Fault fault, Extract extract, ExtractTally found, String problem, String remedy) {
    if (found.count(fault) > 0) {
      throw refusal(extract, problem, found.offenders(fault), found.count(fault), remedy);
    }
  }

  private static RefusedException refusalOfRejects(
      Extract extract, ExtractTally found, String problem, String remedy) {
    Stream<String> all = Fault.OF_ROWS.stream().flatMap(it -> found.offenders(it).stream());
    long count = Fault.OF_ROWS.stream().mapToLong(found::count).sum();
    return refusal(
        extract, problem, all.limit(ExtractTally.MOST_OFFENDERS).toList(), count, remedy);
  }

  static RefusedException refusal(
      Extract extract, String problem, List<String> offenders, long count, String remedy) {
    StringBuilder message = new StringBuilder(extract.name() + " " + problem + ":\n");
    offenders.forEach(offender -> message.append("  ").append(offender).append('\n'));
    if (count > offenders.size()) {
      message.append(String.format(Locale.ROOT, "  and %,d more\n", count - offenders.size()));
    }
    return extract.refusal(message + remedy);
  }
}
