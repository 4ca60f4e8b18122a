package dev.varve.model;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The result of one load. A load that is refused or fails throws instead.
 *
 * @param loadId null if nothing was committed
 * @param asOf the newest as-of time among the inputs; null if nothing was pending
 * @param changesByColumn how many observations changed each column
 * @param deltaVersion the version of the dimension that the load committed
 * @param samples in a dry run, a few of the rows to write: "action", then the table's columns
 * @param warnings what did not stop the load, but its owner should know
 */
public record LoadReport(
    String dimension,
    @Nullable Long loadId,
    Status status,
    @Nullable Instant asOf,
    List<Input> inputs,
    Counts counts,
    Map<String, Long> changesByColumn,
    @Nullable Long deltaVersion,
    Duration took,
    List<Map<String, @Nullable String>> samples,
    List<String> warnings) {

  /** The same report with more warnings. */
  public LoadReport warning(List<String> more) {
    List<String> all = Stream.concat(warnings.stream(), more.stream()).toList();
    return new LoadReport(
        dimension,
        loadId,
        status,
        asOf,
        inputs,
        counts,
        changesByColumn,
        deltaVersion,
        took,
        samples,
        all);
  }

  /** How a load ended. */
  public enum Status {
    LOADED,
    UNCHANGED,
    PLANNED
  }
}
