package dev.varve.internal.source.pending;

import static java.util.stream.Collectors.joining;

import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;

/**
 * Keeps timelines in the order of their as-ofs. An older export would put its members' histories
 * back to what was known then.
 *
 * @param applied the inputs of the loads that stand
 */
public record ExportOrder(Job job, LoadOptions options, List<Input> applied) {

  /** Rows that take the time of their run are as new as any, even if another run came first. */
  public void refuseOlderAmong(List<Input> pending) {
    boolean dated = Source.isDated(job.timelines(), options.source());
    Input newest =
        applied.stream()
            .filter(it -> it.kind() == Input.Kind.TIMELINES)
            .max(Comparator.comparing(Input::asOf))
            .orElse(null);
    if (newest == null
        || job.timelines() == null
        || options.force()
        || !(dated || options.asOf() != null)) {
      return;
    }
    boolean byDay = dated && !Source.isTimed(job.timelines(), options.source());
    Instant limit = byDay ? day(newest).atStartOfDay(job.timezone()).toInstant() : newest.asOf();
    List<Input> older =
        pending.stream().filter(it -> it.due() == null && it.asOf().isBefore(limit)).toList();
    if (older.isEmpty()) {
      return;
    }
    String skips =
        older.stream().map(it -> "LoadOptions.skip " + day(it)).distinct().collect(joining(" "));
    throw new RefusedException(
        "%s%s is older than %s, which is loaded, and would put its members' histories back to what was known then. %s; to load it all the same, use LoadOptions.force."
            .formatted(
                described(older.get(0)),
                older.size() == 1 ? "" : ", like %d more,".formatted(older.size() - 1),
                described(newest),
                dated && older.get(0).modified() > 0
                    ? "To go on without it, run once with " + skips
                    : "Give a later LoadOptions.asOf"));
  }

  private LocalDate day(Input input) {
    return LocalDate.ofInstant(input.asOf(), job.timezone());
  }

  private static String described(Input input) {
    return "%s (as of %s)".formatted(input.name(), input.asOf());
  }
}
