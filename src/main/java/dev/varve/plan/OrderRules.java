package dev.varve.plan;

import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.job.Source.LowerOrder;
import dev.varve.job.Source.SameTime;
import dev.varve.plan.Wire.Sighting;
import dev.varve.plan.history.Rank;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a load's changes are held against those of earlier loads.
 *
 * @param rewrittenFiles those that were loaded before, and so may correct what they said
 * @param fileTimes when each file was written, if its numbers say nothing of the other files
 */
record OrderRules(
    LowerOrder lowerOrder,
    SameTime sameTime,
    Set<String> rewrittenFiles,
    Map<String, Long> fileTimes)
    implements Serializable {

  /** Starts an order that goes by file first. */
  private static final String BY_FILE = "file";

  static OrderRules of(Job job, Request request) {
    Source changes = Objects.requireNonNullElse(job.changes(), Source.PLAIN);
    boolean timed = changes.effectiveAt() != null || changes.changeFeed();
    boolean clockDecides =
        timed
            || changes.orderBy().isEmpty()
            || (request.isDated(changes) && changes.lowerOrder() != LowerOrder.STALE);
    // Whoever hands rows over at an as-of of the past, rather than let Varve find them, means it.
    boolean deliberate =
        !timed && (request.options().source() != null || request.changeFiles().isEmpty());
    return new OrderRules(
        clockDecides ? LowerOrder.RESTARTED : changes.lowerOrder(),
        deliberate ? SameTime.CORRECT : changes.sameTime(),
        request.rewrittenFiles(),
        !timed && changes.lowerOrder() == LowerOrder.RESTARTED ? request.changeFiles() : Map.of());
  }

  /** The row, ranked by its file before its own order where numbers restart. */
  Sighting ranked(Sighting row) {
    Rank rank = row.rank();
    String file = row.file();
    if (rank == null || rank.snapshot() || file == null || !fileTimes.containsKey(file)) {
      return row;
    }
    List<@Nullable String> order =
        new ArrayList<>(List.of(BY_FILE, "#" + fileTimes.get(file), "'" + file));
    order.addAll(rank.order());
    return row.with(new Rank(rank.at(), false, order));
  }

  /** Whether a later change's order can be compared with this one's. */
  static boolean isComparable(Rank rank) {
    return !rank.order().isEmpty() && !BY_FILE.equals(rank.order().get(0));
  }

  /** Whether a change's order is compared with that of changes at earlier times. */
  boolean spansLoads() {
    return lowerOrder != LowerOrder.RESTARTED;
  }
}
