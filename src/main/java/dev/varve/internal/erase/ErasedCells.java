package dev.varve.internal.erase;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.PastColumn;
import dev.varve.internal.ledger.PastRows;
import dev.varve.internal.ledger.RevisionsTable;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.Redaction;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.UnknownMember;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/** The cells that erasures take from rows of the past, in whatever columns those have. */
public final class ErasedCells {
  private static final String MEMBER = "_varve_member";
  private static final String ERASED = "_varve_erased_";

  private final Dataset<Row> members;
  private final Column matches;
  private final Map<String, Column> blanked = new LinkedHashMap<>();

  /** The events must name columns as the table does now. */
  private ErasedCells(DimensionState state, Dataset<Row> events, PastRows past) {
    ErasableColumns erasable =
        new ErasableColumns(state.requireDimension(), state.definition().orElseThrow());
    List<Column> flags = new ArrayList<>();
    past.columns()
        .forEach(
            (name, column) ->
                erasable
                    .erasedByEvent(past.presentName(column))
                    .ifPresent(
                        erased -> {
                          String flag = ERASED + flags.size();
                          flags.add(bool_or(erased.or(EventsTable.namesId(column.id()))).as(flag));
                          blanked.put(name, coalesce(col(flag), lit(false)));
                        }));
    members =
        events
            .groupBy(col(EventColumns.KEY).as(MEMBER))
            .agg(count("*").as(ERASED), flags.toArray(Column[]::new));
    matches =
        Stream.of(state.shape().key().fields())
            .map(it -> value(state, past, it).eqNullSafe(col(MEMBER).getField(it.name())))
            .reduce(not(isUnknownMember(state, past)), Column::and);
  }

  /** It may have a business key, but is never erased. */
  private static Column isUnknownMember(DimensionState state, PastRows past) {
    Dimension dimension = state.requireDimension();
    UnknownMember unknown = dimension.job().unknown();
    return ColumnNames.find(dimension.rows().schema(), dimension.job().layout().surrogateKey())
        .flatMap(
            id ->
                Optional.ofNullable(unknown).map(it -> value(state, past, id).eqNullSafe(it.key())))
        .orElse(lit(false));
  }

  private static Column value(DimensionState state, PastRows past, StructField present) {
    return past.widest(PastColumn.of(present, state.lineage().ids()));
  }

  /** The rows without any value that has been erased. */
  public static PastRows hide(DimensionState state, PastRows past) {
    if (!state.hasErasures()) {
      return past;
    }
    ErasedCells cells = new ErasedCells(state, state.erasures(), past);
    Column[] columns =
        Stream.of(past.rows().columns())
            .map(it -> when(not(cells.blanked.getOrDefault(it, lit(false))), column(it)).as(it))
            .toArray(Column[]::new);
    return past.with(past.rows().join(cells.members, cells.matches, "left").select(columns));
  }

  /** Takes them out of the revisions, also where the job no longer keeps any. */
  static void inRevisions(DimensionState state, Dataset<Row> events) {
    RevisionsTable table = new RevisionsTable(state);
    table
        .read()
        .map(past -> new ErasedCells(state, events, past))
        .ifPresent(it -> new Redaction(table.store()).blank(it.members, it.matches, it.blanked));
  }
}
