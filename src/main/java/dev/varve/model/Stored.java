package dev.varve.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * All that a plan needs to know of earlier loads, at one version of the table.
 *
 * @param versions as {@link Versions}, without the unknown member; empty before the first load
 * @param eventsSince as {@link Events}: those at or after a time, and all erasures, if there are
 *     any
 * @param debuts by attribute, for those that earlier loads have stored
 */
public record Stored(
    Optional<Dataset<Row>> versions,
    Function<Instant, Optional<Dataset<Row>>> eventsSince,
    List<Snapshot> snapshots,
    Map<String, Debut> debuts,
    Totals totals) {}
