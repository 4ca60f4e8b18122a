package dev.varve.internal.plan.member;

import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Values;
import dev.varve.internal.plan.member.MemberOutput.Reject;
import dev.varve.internal.schema.RejectColumns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets one member's unusable rows aside, each with its reason. The guards decide what follows. */
record Rejections(
    @Nullable Values key,
    PlanContext context,
    Erasure erasure,
    MemberTally tally,
    MemberOutput output) {

  /** Rejects the rows that are at fault in themselves, or at odds with others of this load. */
  void reject(Screening screening) {
    screening.bad().forEach(this::rejectBad);
    for (SourceRow row : screening.future()) {
      reject(row, Fault.FUTURE, "is further in the future than guards.max_days_ahead allows");
    }
    Rank noted = null;
    for (SourceRow row : screening.rivals()) {
      Rank rank = Screening.rank(row);
      if (noted == null || noted.compareTo(rank) != 0) {
        tally.of(row.extract()).note(Fault.DUPLICATE, () -> tally.where(row));
        noted = rank;
      }
      reject(
          row,
          "another row for " + tally.name() + " has the same time and order, and other values");
    }
  }

  private void rejectBad(SourceRow row) {
    String problem = String.valueOf(row.problem());
    tally.of(row.extract()).note(Fault.BAD_ROW, () -> erasure.any() ? tally.name() : problem);
    reject(row, problem);
  }

  /** Rejects all rows of a timeline, since the good ones alone would pass for the whole. */
  void rejectTimeline(List<SourceRow> rows, @Nullable String flaw) {
    String reason = tally.name() + (flaw == null ? " has another row that is bad" : " " + flaw);
    if (flaw != null) {
      tally.of(0).note(Fault.BAD_RANGES, () -> reason);
    }
    for (SourceRow row : rows) {
      if (row.problem() == null) {
        reject(row, reason);
      } else {
        rejectBad(row);
      }
    }
  }

  /** Leaves out a change that is behind, or at odds with, one of an earlier load. */
  void leaveOut(SourceRow row, Precedents.Ruling ruling) {
    switch (ruling) {
      case OUTDATED -> tally.unchanged(row);
      case SAME_TIME ->
          reject(
              row,
              Fault.SAME_TIME,
              "contradicts a loaded change of the same time and order; see changes.same_time");
      case LOWER_ORDER ->
          reject(
              row,
              Fault.LOWER_ORDER,
              "is not above the order last loaded; see changes.sequence and changes.order_restarts");
      case OUT_OF_SEQUENCE ->
          reject(
              row,
              Fault.OUT_OF_SEQUENCE,
              "is more than a day out of order with another change; see changes.sequence");
      case LISTED_ELSEWHERE ->
          reject(
              row,
              Fault.DUPLICATE,
              "is also in a loaded snapshot of the same time and another scope");
    }
  }

  /** Rejects a row for which it matters what a change means by leaving a column out. */
  void doubt(SourceRow row, int column) {
    String what =
        (row.leftOut().get(column)
                ? " leaves out %s"
                : " gives %s, which a later change leaves out")
            .formatted(context.attribute(column));
    tally.of(row.extract()).note(Fault.LEFT_OUT, () -> tally.where(row) + what);
    reject(row, tally.where(row) + what + "; set changes.partial.absent to keep or clear");
  }

  private void reject(SourceRow row, Fault fault, String complaint) {
    tally.of(row.extract()).note(fault, () -> tally.where(row));
    reject(row, tally.where(row) + " " + complaint);
  }

  private void reject(SourceRow row, String reason) {
    tally.of(row.extract()).rejected++;
    String source = row.file() != null ? row.file() : context.extracts().get(row.extract()).name();
    output.reject(
        key,
        erasure.any()
            ? new Reject(source, RejectColumns.ERASED, null, null)
            : new Reject(source, reason, row.raw(), row.values()));
  }
}
