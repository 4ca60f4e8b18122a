package dev.varve.ledger;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.varve.job.Names;
import dev.varve.model.Events;
import dev.varve.model.PastLoad.Action;
import dev.varve.model.RefusedException;
import dev.varve.table.DeltaStore;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The sibling table of {@link Events}. They are written before the dimension's commit, and count
 * only once the ledger has their attempt.
 */
public record EventsTable(DeltaStore store) {

  static final String ATTEMPT = "attempt";

  public static EventsTable of(DeltaStore dimension) {
    return new EventsTable(dimension.sibling("_varve_events"));
  }

  public void append(Dataset<Row> events, Attempt attempt) {
    store.append(
        withFile(events)
            .select(
                lit(attempt.loadId()).as(Events.LOAD_ID),
                col(Events.AT),
                col(Events.KIND),
                KeyText.of(col(Events.KEY)).as(Events.KEY),
                col(Events.DETAIL),
                lit(attempt.id()).as(ATTEMPT),
                col(Events.FILE)));
  }

  /** The standing events at or after a time, and every erasure, even one that was undone. */
  public Optional<Dataset<Row>> since(Instant time, Ledger ledger, StructType key) {
    List<Entry> recent =
        ledger.standing().stream()
            .filter(
                it ->
                    it.work() != null
                        && it.work().newestEvent() != null
                        && !it.work().newestEvent().isBefore(time))
            .toList();
    List<Entry> erasures = ledger.entries().stream().filter(EventsTable::erases).toList();
    if (recent.isEmpty() && erasures.isEmpty()) {
      return Optional.empty();
    }
    Column observed = writtenBy(recent).and(col(Events.AT).geq(time)).and(not(Events.Kind.MOVED));
    return Optional.of(read(observed.or(writtenBy(erasures)), key));
  }

  /** An adoption has events only where it took over those of {@link #allErasures}. */
  private static boolean erases(Entry entry) {
    return entry.action() == Action.ERASE
        || (entry.action() == Action.ADOPT
            && entry.work() != null
            && entry.work().newestEvent() != null);
  }

  /** Every erasure ever begun, whether or not the ledger still knows of it. */
  public Optional<Dataset<Row>> allErasures(StructType key) {
    return store.exists()
        ? Optional.of(read(col(Events.KIND).equalTo(Events.Kind.ERASED.name()), key))
            .filter(rows -> !rows.isEmpty())
        : Optional.empty();
  }

  /** The keys of the members whose past one load moved. */
  public Dataset<Row> moved(Entry load, StructType key) {
    if (load.work() == null || load.work().counts().moved() == 0) {
      return store.spark().createDataFrame(List.<Row>of(), key);
    }
    Column moved = col(Events.KIND).equalTo(Events.Kind.MOVED.name());
    return read(writtenBy(List.of(load)).and(moved), key).select(Events.KEY + ".*");
  }

  private Dataset<Row> read(Column condition, StructType key) {
    if (!store.exists()) {
      throw new RefusedException(
          "The table %s is gone, and late data cannot be placed without it. Restore it from a backup."
              .formatted(store.name()));
    }
    return withFile(store.read())
        .where(condition)
        .withColumn(Events.KEY, KeyText.parse(col(Events.KEY), key));
  }

  /** Only changes have a file, and a table of format 1 has no column for it. */
  private static Dataset<Row> withFile(Dataset<Row> events) {
    return Names.find(events.schema(), Events.FILE).isPresent()
        ? events
        : events.withColumn(Events.FILE, lit(null).cast("string"));
  }

  private static Column not(Events.Kind kind) {
    return col(Events.KIND).notEqual(kind.name());
  }

  static Column writtenBy(List<Entry> entries) {
    return entries.isEmpty()
        ? lit(false)
        : col(ATTEMPT).isInCollection(entries.stream().map(Entry::attempt).toList());
  }
}
