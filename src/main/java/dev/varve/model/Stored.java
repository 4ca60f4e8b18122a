package dev.varve.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * All that a plan needs to know of earlier loads, at one version of the table.
 *
 * @param versions as {@link Versions}, without the unknown member; empty before the first load
 * @param eventsSince as {@link Events}: those at or after a time, and all erasures, if there are
 *     any
 * @param debuts by attribute, for those that earlier loads have stored
 * @param needsEveryMember whether a column has just got role 6, whose extra column all rows need
 */
public record Stored(
    Optional<Dataset<Row>> versions,
    Function<Instant, Optional<Dataset<Row>>> eventsSince,
    List<Snapshot> snapshots,
    Map<String, Debut> debuts,
    Totals totals,
    boolean needsEveryMember) {

  /** Whether a snapshot after this time has been loaded. */
  public boolean hasSnapshotAfter(Instant time) {
    return snapshots.stream().anyMatch(snapshot -> snapshot.asOf().isAfter(time));
  }

  public Stored withVersions(UnaryOperator<Dataset<Row>> change) {
    return new Stored(
        versions.map(change), eventsSince, snapshots, debuts, totals, needsEveryMember);
  }
}
