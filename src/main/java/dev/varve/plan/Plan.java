package dev.varve.plan;

import dev.varve.model.ChangeSet;
import dev.varve.model.Counts;
import dev.varve.model.Debut;
import dev.varve.model.Totals;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * A load that has passed its guards and is ready to commit.
 *
 * @param events as {@link dev.varve.model.Events}, without the load id
 * @param newestEvent null if there are no events
 * @param earliest the time of the oldest observation, or null if there is none
 * @param rejects as {@link dev.varve.model.Rejects}
 * @param totals as they will be after the load
 */
public record Plan(
    ChangeSet changes,
    Optional<Dataset<Row>> events,
    @Nullable Instant newestEvent,
    @Nullable Instant earliest,
    Optional<Dataset<Row>> rejects,
    Counts counts,
    Map<String, Long> changesByColumn,
    Map<String, Debut> debuts,
    Totals totals) {}
