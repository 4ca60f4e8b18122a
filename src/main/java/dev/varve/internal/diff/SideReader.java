package dev.varve.internal.diff;

import static dev.varve.internal.diff.DiffTable.END;
import static dev.varve.internal.diff.DiffTable.INHERITED;
import static dev.varve.internal.diff.DiffTable.PRESENT;
import static dev.varve.internal.diff.DiffTable.START;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.catalyst.NamedRow;
import dev.varve.internal.history.Values;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.LooseEnds;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.job.Job;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.jspecify.annotations.Nullable;

/**
 * Reads a member's rows of one side as periods, in the ticks that both sides share.
 *
 * @param firstStart a tick of the table's own, as is {@code moment}
 * @param moment if given, only what holds then counts, and is taken to hold from tick 0 to tick 1
 */
record SideReader(Grain own, Grain shared, long firstStart, @Nullable Long moment)
    implements Serializable {

  /**
   * A member as one side has it.
   *
   * @param periods in order, and without overlaps unless there is damage
   */
  record MemberSide(List<DiffPeriod> periods, List<DiffPeriod> damaged) {}

  static SideReader of(Job job, Grain shared, @Nullable Instant moment) {
    Grain own = Grain.of(job);
    LocalDateTime first = job.layout().firstStart();
    return new SideReader(
        own,
        shared,
        first == null ? DiffPeriod.NO_START : own.tick(first),
        moment == null ? null : own.tick(moment));
  }

  /** True at least for the rows that {@link #read} needs. */
  Column needs() {
    if (moment == null) {
      return lit(true);
    }
    long reach = new LooseEnds(own).reach();
    return col(START).isNull().or(col(START).leq(moment + reach).and(col(END).geq(moment - reach)));
  }

  /**
   * The rows come by start. Damage is judged in the table's own ticks, since days would hide it.
   */
  MemberSide read(List<NamedRow> rows, Function<NamedRow, Values> values) {
    MemberSide side = new MemberSide(new ArrayList<>(), new ArrayList<>());
    long endBefore = Long.MIN_VALUE;
    for (int i = 0; i < rows.size(); i++) {
      NamedRow row = rows.get(i);
      long start = start(row);
      long end = meantEnd(row, i + 1 < rows.size() ? start(rows.get(i + 1)) : VersionColumns.OPEN);
      boolean live = !row.isNull(START) && Validity.isLive(start, end);
      if (live && moment != null && !Validity.overlap(start, end, moment, moment + 1)) {
        continue;
      }
      DiffPeriod period =
          new DiffPeriod(inShared(start), inShared(end), values.apply(row), start == firstStart);
      if (!live || start < endBefore) {
        side.damaged().add(period);
      } else if (row.getBoolean(PRESENT) && moment != null) {
        side.periods().add(new DiffPeriod(0, 1, period.values(), false));
      } else if (row.getBoolean(PRESENT) && Validity.isLive(period.start(), period.end())) {
        side.periods().add(period);
      }
      endBefore = live ? Math.max(endBefore, end) : endBefore;
    }
    return side;
  }

  private static long start(NamedRow row) {
    return row.isNull(START) ? DiffPeriod.NO_START : row.getLong(START);
  }

  private long meantEnd(NamedRow row, long next) {
    long end = row.getLong(END);
    return row.getBoolean(INHERITED) && !row.isNull(START)
        ? new LooseEnds(own).meant(row.getLong(START), end, next)
        : end;
  }

  /** A time falls to the start of its day, so a day has the last state that it saw. */
  private long inShared(long tick) {
    return own.days() == shared.days() || tick == DiffPeriod.NO_START || tick == VersionColumns.OPEN
        ? tick
        : shared.tick(own.start(tick));
  }
}
