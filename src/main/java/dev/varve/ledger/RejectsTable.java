package dev.varve.ledger;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.varve.model.Events;
import dev.varve.model.Rejects;
import dev.varve.table.DeltaStore;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The sibling table of {@link Rejects}, written before the dimension's commit so none is lost. */
public record RejectsTable(DeltaStore store) {

  public static RejectsTable of(DeltaStore dimension) {
    return new RejectsTable(dimension.sibling("_varve_rejects"));
  }

  public void append(Dataset<Row> rejects, Attempt attempt) {
    store.append(
        rejects.select(
            lit(attempt.loadId()).as(Events.LOAD_ID),
            KeyText.of(col(Rejects.KEY)).as(Rejects.KEY),
            col(Rejects.REASON),
            col(Rejects.SOURCE),
            col(Rejects.ROW),
            lit(attempt.id()).as(EventsTable.ATTEMPT)));
  }

  /** Deletes what was left by tries at a load that died or lost, now that one has committed. */
  public void dropOtherAttempts(Entry committed) {
    if (!store.exists()) {
      return;
    }
    Column leftOver =
        col(Events.LOAD_ID)
            .equalTo(committed.loadId())
            .and(not(EventsTable.writtenBy(List.of(committed))));
    if (!store.read().where(leftOver).isEmpty()) {
      store.delta().delete(leftOver);
    }
  }
}
