package dev.varve.internal.erase;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.ledger.Attempt;
import dev.varve.internal.ledger.Definition;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.ErasureRecord;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.LoadRecord;
import dev.varve.internal.schema.Coverage;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.InPlaceUpdate;
import dev.varve.internal.table.LoadedAt;
import dev.varve.job.Layout;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.PastLoad;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Column;

/**
 * The commit of an erasure.
 *
 * @param rows true in the dimension's rows that lose a value, and with it their hash
 * @param columns by name, true in those of them in which that column is blanked; empty if there is
 *     no such row
 */
public record ErasureCommit(DimensionState state, Column rows, Map<String, Column> columns) {

  /**
   * The dimension comes last: until then it has the values by which a rerun finds the rejects.
   *
   * @param erased the new erasure, or none where old ones are repeated
   */
  LedgerEntry commit(List<ErasureRecord> erased, Consumer<Attempt> inSiblings) {
    return commit(List.of(), erased, inSiblings);
  }

  /** For a joined table, which passes on the erasures that these inputs have had. */
  public LedgerEntry answering(List<Input> inputs) {
    return commit(inputs, List.of(), attempt -> {});
  }

  private LedgerEntry commit(
      List<Input> inputs, List<ErasureRecord> erased, Consumer<Attempt> inSiblings) {
    Dimension dimension = state.requireDimension();
    Definition definition = state.definition().orElseThrow();
    Instant newestEvent = erased.isEmpty() ? null : erased.get(0).at();
    LoadRecord work =
        new LoadRecord(
            PastLoad.Action.ERASE,
            inputs,
            List.of(),
            Counts.NONE,
            Map.of(),
            newestEvent,
            state.totals(),
            definition,
            erased,
            List.of(),
            Coverage.NONE);
    return state
        .ledger()
        .commit(
            work,
            attempt -> {
              inSiblings.accept(attempt);
              InPlaceUpdate update = new InPlaceUpdate(state.table(), dimension);
              Map<String, Column> values = values(dimension, definition, attempt);
              if (columns.isEmpty()) {
                update.commit(rows, values, attempt.tag());
              } else {
                update.commitToSome(rows, values, attempt.tag());
              }
            });
  }

  private Map<String, Column> values(Dimension dimension, Definition definition, Attempt attempt) {
    Map<String, Column> values = new LinkedHashMap<>();
    columns.forEach((name, blanked) -> values.put(name, when(not(blanked), column(name))));
    values.putAll(LoadedAt.next(dimension));
    if (dimension.has(Layout.HASH)) {
      values.put(Layout.HASH, lit(null).cast("long"));
    }
    if (dimension.has(Layout.LOAD_ID)) {
      // A row from before a column was added keeps its id, which shows that its null is no value.
      // One that another tool wrote has neither id nor hash, and is known by that.
      long newestColumn =
          definition.debuts().values().stream().mapToLong(FirstSeen::lastLoadId).max().orElse(0);
      Column loadId = col(Layout.LOAD_ID);
      Column hashed = dimension.has(Layout.HASH) ? col(Layout.HASH).isNotNull() : lit(false);
      Column complete = coalesce(loadId, when(hashed, 0L)).geq(newestColumn);
      values.put(Layout.LOAD_ID, when(complete, attempt.loadId()).otherwise(loadId));
    }
    return values;
  }
}
