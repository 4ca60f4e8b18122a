package dev.varve.internal.ledger;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.get;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.EventColumns.Kind;
import dev.varve.internal.schema.EventOrder;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.Redaction;
import dev.varve.job.Source;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * An event holds its change's order, and so an attribute's value where the table also stores a
 * column of {@code order_by}. That part is null for a member whose column is erased.
 *
 * <p>A {@code sequence} stays: it is a place in the source's log, without which stale changes would
 * be applied.
 */
public record ErasedOrder(DimensionState state) {

  private static final String MEMBER = "_varve_member";
  private static final String ERASED = "_varve_erased";

  /** The events that a load is about to write, without the erased parts. */
  public Dataset<Row> withhold(Dataset<Row> events) {
    if (!applies() || !state.hasErasures()) {
      return events;
    }
    return joined(events, col(EventColumns.KEY), state.erasures())
        .withColumn(EventColumns.DETAIL, blanked())
        .drop(MEMBER, ERASED);
  }

  /** Takes those parts out of the stored events, for the given erasures. */
  public void redact(Dataset<Row> erasures) {
    EventsTable events = EventsTable.of(state.table());
    if (applies() && events.store().exists()) {
      Column key = KeyText.parse(col(EventColumns.KEY), state.shape().key());
      Dataset<Row> rows =
          joined(events.store().read(), key, erasures)
              .where(not(blanked().eqNullSafe(col(EventColumns.DETAIL))));
      new Redaction(events.store()).apply(rows, Map.of(EventColumns.DETAIL, blanked()));
    }
  }

  private boolean applies() {
    return state.dimension().filter(it -> order(it).stream().anyMatch(it::has)).isPresent();
  }

  private static List<String> order(Dimension dimension) {
    Source changes = dimension.job().changes();
    return changes == null || changes.lowerOrder() == Source.LowerOrder.STALE
        ? List.of()
        : changes.orderBy();
  }

  /** Adds to each event whether each part of the order is erased for its member. */
  private Dataset<Row> joined(Dataset<Row> events, Column key, Dataset<Row> erasures) {
    Dimension dimension = state.requireDimension();
    Column[] parts =
        order(dimension).stream()
            .map(it -> bool_or(EventsTable.erases(it).and(lit(dimension.has(it)))))
            .toArray(Column[]::new);
    Dataset<Row> members =
        erasures.groupBy(col(EventColumns.KEY).as(MEMBER)).agg(array(parts).as(ERASED));
    return events.join(broadcast(members), key.equalTo(col(MEMBER)), "left");
  }

  private static Column blanked() {
    Column detail = col(EventColumns.DETAIL);
    Column first = EventOrder.firstOwnPart(detail);
    Column kept =
        transform(
            detail,
            (part, i) -> when(not(coalesce(get(col(ERASED), i.minus(first)), lit(false))), part));
    return when(EventsTable.is(Kind.UPSERT, Kind.DELETE), kept).otherwise(detail);
  }
}
