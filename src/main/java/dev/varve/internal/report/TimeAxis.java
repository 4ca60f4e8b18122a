package dev.varve.internal.report;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.text.Wording;
import java.time.Duration;
import java.time.LocalDate;
import java.time.Period;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The ticks from a dimension's first event to its last, which all pictures share. */
record TimeAxis(Grain grain, long first, long last) {

  /** The rest of the width is for versions that start with the last event. */
  private static final double USED_PERCENT = 94;

  private static final int MOST_MARKS = 6;

  /** A label, and where it stands in percent of the width. */
  record Mark(double percent, String label) {
    String x() {
      return ReportText.measure(percent);
    }

    /** Whether a label to its right would leave the picture. */
    boolean late() {
      return percent > 88;
    }
  }

  double percent(long tick) {
    if (tick <= first) {
      return 0;
    }
    return tick > last ? 100 : USED_PERCENT * (tick - first) / (last - first);
  }

  String time(long tick) {
    return Wording.time(grain.start(tick), grain.zone());
  }

  /** At the starts of days, months or years, where the span holds some. */
  List<Mark> marks() {
    long days = Duration.between(grain.start(first), grain.start(last)).toDays();
    if (days < 2) {
      return LongStream.of(first, last).distinct().mapToObj(it -> mark(it, time(it))).toList();
    }
    Period step = step(days);
    LocalDate day = LocalDate.ofInstant(grain.start(first), grain.zone());
    boolean daily = step.toTotalMonths() == 0;
    int digits = daily ? 10 : step.getYears() == 0 ? 7 : 4;
    return Stream.iterate(daily ? day : day.withDayOfYear(1), it -> it.plus(step))
        .takeWhile(it -> tick(it) <= last)
        .filter(it -> tick(it) >= first)
        .map(it -> mark(tick(it), it.toString().substring(0, digits)))
        .toList();
  }

  private static Period step(long days) {
    long least = days / (MOST_MARKS - 1) + 1;
    if (least <= 11) {
      return Period.ofDays((int) least);
    }
    return Stream.of(1, 2, 3, 4, 6)
        .filter(months -> months * 31L >= least)
        .findFirst()
        .map(Period::ofMonths)
        .orElse(Period.ofYears((int) (least / 365) + 1));
  }

  private long tick(LocalDate day) {
    return grain.tick(day.atStartOfDay());
  }

  private Mark mark(long tick, String label) {
    return new Mark(percent(tick), label);
  }
}
