package dev.varve.internal.plan.compare;

import dev.varve.internal.schema.TimelineRules;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A way to find the members that a load may change. {@link JoinComparison} is the general one, and
 * {@link RangeComparison} that for timelines. The others are shortcuts that lead to the same
 * history, and the benchmark {@code shortcuts} shows what each saves.
 */
public interface Comparison {

  /** A setting. If it is false, no shortcut is taken. */
  String SHORTCUTS = "spark.varve.compare.shortcuts";

  /** Returns nothing if this way does not suit the load. */
  Optional<Differences> compare();

  /** Compares in the first way that suits. */
  static Differences of(Sides sides) {
    boolean shortcuts = Boolean.parseBoolean(sides.spark().conf().get(SHORTCUTS, "true"));
    TimelineRules timelines = sides.timelines();
    Comparison general =
        timelines == null ? new JoinComparison(sides) : new RangeComparison(sides, timelines);
    Stream<Comparison> ways =
        shortcuts
            ? Stream.of(
                new FirstSnapshot(sides),
                WholeTable.ifSmall(sides),
                new BroadcastComparison(sides),
                general)
            : Stream.of(WholeTable.ifNeeded(sides), general);
    return ways.flatMap(way -> way.compare().stream()).findFirst().orElseThrow();
  }
}
