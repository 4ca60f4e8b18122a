package dev.varve;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.slice;
import static org.apache.spark.sql.functions.to_json;

import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.ledger.Entry;
import dev.varve.ledger.State;
import dev.varve.model.Events;
import dev.varve.model.Input;
import dev.varve.model.Observations;
import dev.varve.model.RefusedException;
import dev.varve.source.Sources;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Refuses a dated change file that is written again without a change that it had. Loading it would
 * correct and add changes, but the one left out would stand.
 */
record Retractions(Job job, State state, Sources sources) {

  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");

  void refuseAmong(List<Input> inputs) {
    Source changes = job.changes();
    if (changes == null || !Sources.isDated(changes)) {
      return;
    }
    Map<String, Entry> lastLoads = new HashMap<>();
    for (Entry entry : state.ledger().standing()) {
      Objects.requireNonNull(entry.work()).inputs().forEach(it -> lastLoads.put(it.name(), entry));
    }
    for (Input input : inputs) {
      Entry load = lastLoads.get(input.name());
      if (load != null && input.kind() == Input.Kind.CHANGES) {
        refuseIfShort(input, load, changes);
      }
    }
  }

  private void refuseIfShort(Input file, Entry load, Source changes) {
    boolean timed = changes.effectiveAt() != null;
    int orders = changes.orderBy().size();
    try (Observations now = sources.read(List.of(file), state.shape())) {
      List<String> lost =
          state
              .stored(now.shape(), state.totals())
              .eventsSince()
              .apply(timed ? EARLIEST : file.asOf())
              .map(
                  events -> moments(events.where(madeBy(file, load, timed)), Events.DETAIL, orders))
              .map(before -> before.except(moments(now.rows(), Observations.ORDER, orders)))
              .map(rows -> rows.select(to_json(col(Events.KEY)), col(Events.AT)).takeAsList(10))
              .orElse(List.of())
              .stream()
              .map(row -> "  " + row.get(0) + " at " + row.get(1))
              .toList();
      if (!lost.isEmpty()) {
        throw new RefusedException(
            "%s was written again without changes that load %d took from it, and that would stand:\n%s\nTake back that load and any after it with `undo`, and load again. To keep those changes, run once with --force."
                .formatted(file.name(), load.loadId(), String.join("\n", lost)));
      }
    }
  }

  /** Format 1 did not note an event's file, so any change that could be the file's counts. */
  private static Column madeBy(Input file, Entry load, boolean timed) {
    Column unnamed =
        col(Events.FILE).isNull().and(timed ? lit(true) : col(Events.AT).equalTo(file.asOf()));
    return col(Events.LOAD_ID)
        .equalTo(load.loadId())
        .and(col(Events.KIND).isin(Events.Kind.UPSERT.name(), Events.Kind.DELETE.name()))
        .and(col(Events.FILE).equalTo(file.name()).or(unnamed));
  }

  /** Key, time and order. In an event, the order that the source gave comes last. */
  private static Dataset<Row> moments(Dataset<Row> changes, String order, int orders) {
    Column own = orders == 0 ? lit(0) : slice(col(order), -orders, orders);
    return changes.select(col(Events.KEY), col(Events.AT), own);
  }
}
