package dev.varve.internal.plan;

import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.Coverage;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.TableTotals;
import dev.varve.model.Counts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * A load that has passed its guards and is ready to commit.
 *
 * @param events as {@link dev.varve.internal.schema.EventColumns}, without the load id
 * @param newestEvent null if there are no events
 * @param earliest the time of the oldest observation, or null if there is none
 * @param rejects as {@link dev.varve.internal.schema.RejectColumns}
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
    Map<String, FirstSeen> debuts,
    TableTotals totals,
    Coverage coverage,
    List<String> warnings) {

  public Plan with(ChangeSet changes, TableTotals totals) {
    return new Plan(
        changes,
        events,
        newestEvent,
        earliest,
        rejects,
        counts,
        changesByColumn,
        debuts,
        totals,
        coverage,
        warnings);
  }
}
