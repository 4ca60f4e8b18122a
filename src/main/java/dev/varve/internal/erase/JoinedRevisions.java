package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.array_contains;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.shiftrightunsigned;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.PastRows;
import dev.varve.internal.ledger.RevisionsTable;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.Redaction;
import dev.varve.internal.table.WriteLock;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A joined dimension's revisions, as a dimension in which each has a surrogate key of its own. The
 * inputs' erasures can then be traced to them as to the table's rows.
 */
public record JoinedRevisions(DimensionState state) {
  private static final String ROW = "_varve_row";
  private static final String LOST = "_varve_lost";

  /** Blanks the cells that {@code lost} finds: by column, true in the rows that lose its value. */
  public void blank(Function<Dimension, Map<String, Column>> lost) {
    Optional<PastRows> past = read();
    if (past.isEmpty()) {
      return;
    }
    Dimension revisions = asDimension(past.get());
    Map<String, Column> cells = lost.apply(revisions);
    List<Column> names = new ArrayList<>();
    cells.forEach((name, blanked) -> names.add(when(blanked, ColumnNames.fold(name))));
    Dataset<Row> source =
        revisions
            .rows()
            .where(cells.values().stream().reduce(lit(false), Column::or))
            .select(revisions.codec().id().as(ROW), array(names.toArray(Column[]::new)).as(LOST))
            .distinct();
    Map<String, Column> blanked = new HashMap<>();
    past.get()
        .columns()
        .forEach(
            (stored, column) -> {
              String name = past.get().presentName(column);
              if (cells.containsKey(name) || (name.equals(Layout.HASH) && !cells.isEmpty())) {
                Column named = array_contains(col(LOST), ColumnNames.fold(name));
                blanked.put(stored, coalesce(named, lit(false)).or(lit(name.equals(Layout.HASH))));
              }
            });
    try (WriteLock unused = WriteLock.acquire(state.table())) {
      new Redaction(new RevisionsTable(state).store())
          .blank(source, row().equalTo(col(ROW)), blanked);
    }
  }

  public Optional<Dimension> asDimension() {
    return read().map(this::asDimension);
  }

  private Optional<PastRows> read() {
    return new RevisionsTable(state).read();
  }

  private Dimension asDimension(PastRows past) {
    Dimension dimension = state.requireDimension();
    Dataset<Row> rows =
        past.rows()
            .where(RevisionsTable.RowKind.REPLACED.is())
            .select(ArrayUtils.add(past.inPresentNames(), row().as(ROW)))
            .withColumn(dimension.job().layout().surrogateKey(), col(ROW))
            .drop(ROW);
    return new Dimension(dimension.job(), dimension.version(), rows);
  }

  /** Positive, as a member's surrogate key is. */
  private static Column row() {
    return shiftrightunsigned(xxhash64(col(RevisionsTable.ATTEMPT), col(RevisionsTable.ID)), 1);
  }
}
