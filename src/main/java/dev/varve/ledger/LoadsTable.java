package dev.varve.ledger;

import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.table.DeltaStore;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** The sibling table of ledger entries. Varve reads {@code entry}; the rest is for people. */
public record LoadsTable(DeltaStore store) {

  private static final StructType SCHEMA =
      new StructType()
          .add("load_id", LongType)
          .add("action", StringType)
          .add("as_of", TimestampType)
          .add("committed_at", TimestampType)
          .add("delta_version", LongType)
          .add("entry", StringType);

  /** Every load adds a file and reads them all, so they are put together now and then. */
  private static final int LOADS_PER_COMPACTION = 25;

  public static LoadsTable of(DeltaStore dimension) {
    return new LoadsTable(dimension.sibling("_varve_loads"));
  }

  /** The entries, oldest first. Two processes may have copied the same one; it counts once. */
  List<Entry> read() {
    SortedMap<Long, Entry> entries = new TreeMap<>();
    if (store.exists()) {
      for (Row row : store.read().select("entry").collectAsList()) {
        Entry entry = Entry.parse(row.getString(0));
        entries.put(entry.deltaVersion(), entry);
      }
    }
    return List.copyOf(entries.values());
  }

  void append(List<Entry> entries) {
    List<Row> rows = entries.stream().map(LoadsTable::row).toList();
    store.append(store.spark().createDataFrame(rows, SCHEMA).coalesce(1));
    if (entries.stream()
        .anyMatch(it -> it.loadId() > 0 && it.loadId() % LOADS_PER_COMPACTION == 0)) {
      store.delta().optimize().executeCompaction();
    }
  }

  private static Row row(Entry entry) {
    Work work = entry.work();
    return RowFactory.create(
        work == null ? null : entry.loadId(),
        entry.action().name().toLowerCase(Locale.ROOT),
        work == null ? null : work.asOf(),
        entry.committedAt(),
        entry.deltaVersion(),
        entry.toJson());
  }
}
