package dev.varve.internal.erase;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.array_intersect;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.ErasedOrder;
import dev.varve.internal.ledger.EventsCheck;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.RejectsTable;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.WriteLock;
import dev.varve.job.Job;
import dev.varve.model.PastLoad.Action;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Erased values that have come back, by a RESTORE or another writer's commit. Every command that
 * writes erases them again first, in a commit of its own, and goes on from the state returned.
 */
public final class ErasureRepair {

  private static final String MEMBER = "_varve_member";
  private static final String ERASED = "_varve_erased";

  private final DimensionState state;
  private final Dimension dimension;
  private final LedgerEntry last;

  private ErasureRepair(DimensionState state) {
    this.state = state;
    this.dimension = state.requireDimension();
    this.last =
        state.history().entries().stream()
            .filter(it -> it.work() != null)
            .reduce((earlier, later) -> later)
            .orElseThrow();
  }

  /** Opens a dimension for a load. A dry run takes it as it is. */
  public static DimensionState openAndMend(SparkSession spark, Job job, boolean dryRun) {
    DimensionState state = DimensionState.open(spark, job);
    return dryRun ? state : mend(state);
  }

  /** Looks only if the logs show that values may be back, so an ordinary load runs no job here. */
  public static DimensionState mend(DimensionState state) {
    return state.hasErasures() && new ErasureRepair(state).isPossible() ? search(state) : state;
  }

  /** Looks in any case. */
  public static DimensionState search(DimensionState state) {
    if (!state.hasErasures()) {
      return state;
    }
    new EventsCheck(state.table(), state.ledger()).require();
    return new ErasureRepair(state).erase(state.erasures());
  }

  /** Each load of format 2 made sure that none was back, so only what came after it counts. */
  private boolean isPossible() {
    CommitLog log = state.table().log();
    return last.hasFirstFormat()
        || !state.history().standing().contains(last)
        || last.action() == Action.ADOPT
        || restoreOfRejects().isPresent()
        || log.commit(last.deltaVersion()).isEmpty()
        || !log.keepsRows(last.deltaVersion() + 1, dimension.version());
  }

  private OptionalLong restoreOfRejects() {
    return new RestoredRejects(state).firstRestoreAfter(last.committedAt());
  }

  private DimensionState erase(Dataset<Row> erasures) {
    try (WriteLock unused = WriteLock.acquire(state.table())) {
      new ErasedOrder(state).redact(erasures);
      ErasedCells.inRevisions(state, erasures);
    }
    RejectsTable rejects = RejectsTable.of(state.table());
    OptionalLong restore = restoreOfRejects();
    Optional<Dataset<Row>> legible =
        rejects
            .legible()
            .map(rows -> new RestoredRejects(state).erased(rows, erasures, restore))
            .filter(it -> !it.isEmpty());
    Map<String, Column> held = held(erasures);
    // After a RESTORE of the rejects even an empty commit is needed, to say that it was seen to.
    if (held.isEmpty() && legible.isEmpty() && restore.isEmpty()) {
      return state;
    }

    new ErasureCommit(state, held.values().stream().reduce(lit(false), Column::or), held)
        .commit(
            List.of(),
            attempt ->
                legible.ifPresent(them -> rejects.blank(them, col(RestoredRejects.STRAY_KEY))));
    return DimensionState.open(state.table().spark(), dimension.job());
  }

  /** By column, true in the rows in which it is erased and yet has a value. */
  private Map<String, Column> held(Dataset<Row> erasures) {
    ErasableColumns erasable = new ErasableColumns(dimension, state.definition().orElseThrow());
    Map<String, Column> erased = erasable.erasedByEvent();
    if (erased.isEmpty()) {
      return Map.of();
    }
    List<String> names = List.copyOf(erased.keySet());
    Dataset<Row> members =
        erasures.select(col(EventColumns.KEY).as(MEMBER), positions(names, erased::get).as(ERASED));
    Column filled = positions(names, it -> column(it).isNotNull());
    Dataset<Row> cells =
        dimension
            .rows()
            .where(dimension.codec().isMember().and(dimension.codec().id().isNotNull()))
            .join(broadcast(members), struct(dimension.keyColumns()).equalTo(col(MEMBER)))
            .select(
                explode(array_intersect(filled, col(ERASED))).as(ERASED), dimension.codec().id())
            .where(col(ERASED).isNotNull());
    Map<String, Column> held = LostCells.byColumn(dimension, names, cells);
    held.keySet().forEach(erasable::requireNullable);
    return held;
  }

  /** An array with the position of each name that passes a test, and null for the others. */
  private static Column positions(List<String> names, Function<String, Column> test) {
    return array(
        IntStream.range(0, names.size())
            .mapToObj(i -> when(test.apply(names.get(i)), (long) i))
            .toArray(Column[]::new));
  }
}
