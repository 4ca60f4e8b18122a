package dev.varve.internal.plan.check;

import dev.varve.internal.history.Outcome;
import dev.varve.internal.plan.member.ExtractTally;
import dev.varve.internal.plan.member.Fault;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.job.Guards;
import dev.varve.job.Job;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Refuses timelines that would do harm if they meant what they seem to. */
record TimelineChecks(
    Job job, TimelineRules rules, Extract extract, Tally tally, StoredDimension stored) {

  /** Fewer members may well have been away for just a day. */
  private static final int FEWEST_NEAR_MISSES = 3;

  /** Fewer may well have had their first ranges cancelled. */
  private static final int FEWEST_SHORTENED = 10;

  private static final String STATE_END =
      "If `to` is the last day or instant that a range holds, set `timelines.end: inclusive`. If the gaps are real, set it to `exclusive`.";

  void enforce(boolean force) {
    ExtractTally found = tally.extracts.get(0);
    if (tally.adjoining == 0 && found.count(Fault.NEAR_MISS) >= FEWEST_NEAR_MISSES) {
      LoadChecks.refuseAny(
          Fault.NEAR_MISS,
          extract,
          found,
          "has ranges that end just before the next one starts, and none that ends where it does",
          STATE_END);
    }
    if (!force && !rules.vetted()) {
      checkNameless(found);
      checkShortened(found);
    }
  }

  private void checkNameless(ExtractTally found) {
    if (found.count(Fault.WITHDRAWN) > 0) {
      LoadChecks.refuseAny(
          Fault.NAMELESS,
          extract,
          found,
          "would withdraw versions, as of %s, and has bad rows without a key that may be just those"
              .formatted(found.offenders(Fault.WITHDRAWN).get(0)),
          "Mend the source. " + LoadChecks.FORCE + ".");
    }
  }

  /** An export that is cut down to the current rows would wipe out everyone's past. */
  private void checkShortened(ExtractTally found) {
    Guards.Limit limit = job.guards().maxClosed();
    long count = found.count(Fault.SHORTENED);
    if (limit != null
        && count >= FEWEST_SHORTENED
        && limit.isExceededBy(count, Math.max(count, listed(found)))) {
      LoadChecks.refuseAny(
          Fault.SHORTENED,
          extract,
          found,
          "would withdraw the earliest versions of more members than `guards.max_closed` allows",
          (job.joined() == null
                  ? "Timelines must give each member's whole history; an export of the current or the recent rows is `snapshots` or `changes`. "
                  : "The base lacks that part of the table's history. Check `joined.base`. ")
              + LoadChecks.FORCE
              + ", or raise `guards.max_closed`.");
    }
  }

  /** About how many known members it lists. Of those that are unchanged, only rows are counted. */
  private long listed(ExtractTally found) {
    TableTotals table = stored.totals();
    double membersPerRow = (double) table.current() / Math.max(1, table.rows());
    return Math.round(found.count(Outcome.UNCHANGED) * membersPerRow)
        + Stream.of(Outcome.CHANGED, Outcome.OVERWRITTEN, Outcome.CLOSED, Outcome.RETURNED)
            .mapToLong(found::count)
            .sum();
  }

  static List<String> warnings(ExtractTally found, Tally tally) {
    return Stream.of(
            LoadChecks.warning(
                    found,
                    Fault.NEAR_MISS,
                    "a range ends just before the next starts, which leaves a gap in %s: %s. "
                        + STATE_END)
                .filter(any -> found.count(Fault.NEAR_MISS) > tally.adjoining),
            LoadChecks.warning(
                found,
                Fault.UNLISTED,
                "a held range is due for %s that the source has no sound rows for any more: %s. The table lacks it until their rows are sent again."))
        .flatMap(Optional::stream)
        .toList();
  }
}
