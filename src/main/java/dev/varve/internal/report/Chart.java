package dev.varve.internal.report;

import static dev.varve.internal.report.ReportText.measure;

import dev.varve.internal.report.Growth.Point;
import dev.varve.internal.text.Wording;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * A count over time, as steps in a square of 100 by 100.
 *
 * @param filled whether the scale starts at zero, so that the area below the line means something
 */
record Chart(String title, String path, boolean filled, List<Level> levels) {

  /** A line across the chart, in percent from the top. */
  record Level(String y, String label) {}

  static Chart of(String title, Growth growth, ToLongFunction<Point> count, boolean fromZero) {
    LongSummaryStatistics range = growth.points().stream().mapToLong(count).summaryStatistics();
    long least = fromZero ? 0 : Math.max(0, range.getMin() - 1);
    long step = roundStep(range.getMax() - least);
    long bottom = least / step * step;
    long top = (range.getMax() / step + 1) * step;

    StringBuilder path = new StringBuilder();
    for (Point point : growth.points()) {
      String y = y(count.applyAsLong(point), bottom, top);
      String x = measure(growth.axis().percent(point.tick()));
      path.append(path.isEmpty() ? "M0," + y : "H" + x + "V" + y);
    }
    List<Level> levels =
        LongStream.iterate(bottom, it -> it <= top, it -> it + step)
            .mapToObj(it -> new Level(y(it, bottom, top), Wording.number(it)))
            .toList();
    return new Chart(title, path + "H100", bottom == 0, levels);
  }

  private static String y(long count, long bottom, long top) {
    return measure(100.0 * (top - count) / (top - bottom));
  }

  /** 1, 2 or 5 times a power of ten, for about four steps. */
  private static long roundStep(long span) {
    return LongStream.iterate(1, power -> power * 10)
        .limit(18)
        .flatMap(power -> LongStream.of(power, 2 * power, 5 * power))
        .filter(step -> 4 * step >= span)
        .findFirst()
        .orElseThrow();
  }
}
