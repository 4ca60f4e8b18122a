package dev.varve.internal.erase;

import static java.util.stream.Collectors.toMap;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.ErasedOrder;
import dev.varve.internal.ledger.ErasureRecord;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.RevisionsTable;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.Dimension;
import dev.varve.model.EraseReport;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Blanks some members' attributes wherever they are stored, and keeps later loads from refilling
 * them.
 */
public record Erase(DimensionState state) {
  /**
   * Erases the members of a list, in one commit. It makes none if all are skipped.
   *
   * @param keys reads the list for the dimension
   * @param attributes the ones to blank, or none for all
   * @param skipUnknown whether to go on without the keys of which there is no trace
   */
  public EraseReport execute(
      Function<DimensionState, KeyList> keys, List<String> attributes, boolean skipUnknown) {
    Dimension dimension = state.requireDimension();
    List<String> former =
        new RevisionsTable(state)
            .read()
            .map(past -> past.columns().values().stream().map(past::presentName).toList())
            .orElse(List.of());
    List<String> columns =
        new ErasableColumns(dimension, state.definition().orElseThrow())
            .columns(attributes, former);
    KeyList list = keys.apply(state);
    try (LoadCache cache = new LoadCache(state.table().spark())) {
      ListedMembers listed = new ListedMembers(state, list, cache);
      ErasedMembers erased = ErasedMembers.find(state, list, listed, skipUnknown);
      long loadId = 0;
      long blanked = 0;
      if (erased.members() > 0) {
        Optional<Dataset<Row>> rejects = new MemberRejects(state, listed, columns, cache).find();
        blanked = rejects.map(InternalRows::compute).orElse(0L);
        List<String> stored = erased.versions() > 0 ? columns : List.of();
        loadId = commit(erasure(erased, attributes), listed.inTable(), stored, rejects).loadId();
      }
      return new EraseReport(
          dimension.job().name(),
          loadId,
          columns,
          erased.versions(),
          blanked,
          erased.members(),
          erased.unknown(),
          erased.skipped());
    }
  }

  private ErasureRecord erasure(ErasedMembers erased, List<String> attributes) {
    return ErasureRecord.of(
        erased.keys(), attributes, state.requireDimension().job().scope(), state.lineage());
  }

  private LedgerEntry commit(
      ErasureRecord erasure, Column rows, List<String> columns, Optional<Dataset<Row>> rejects) {
    Dataset<Row> events =
        ErasureRecord.events(state.table().spark(), List.of(erasure), state.shape().key());
    return new ErasureCommit(
            state, rows, columns.stream().collect(toMap(it -> it, it -> lit(true))))
        .commit(
            List.of(erasure),
            attempt -> {
              rejects.ifPresent(them -> MemberRejects.blank(state, them));
              new ErasedOrder(state).redact(events);
              ErasedCells.inRevisions(state, EventsTable.inPresentNames(events, state.lineage()));
              EventsTable.of(state.table()).append(events, attempt);
            });
  }
}
