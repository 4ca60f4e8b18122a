package dev.varve.ledger;

import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.model.Settings;
import dev.varve.table.CommitLog;
import dev.varve.table.DeltaStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.Encoders;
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

  public static LoadsTable of(DeltaStore dimension) {
    return new LoadsTable(dimension.sibling("_varve_loads"));
  }

  /** The entries, oldest first. Two processes may have copied the same one; it counts once. */
  List<Entry> read() {
    SortedMap<Long, Entry> entries = new TreeMap<>();
    for (String text : texts(store.newestVersion())) {
      Entry entry = Entry.parse(text);
      entries.put(entry.deltaVersion(), entry);
    }
    return List.copyOf(entries.values());
  }

  void append(List<Entry> entries) {
    long before = store.newestVersion();
    List<String> texts = new ArrayList<>(texts(before));
    List<Row> rows = entries.stream().map(LoadsTable::row).toList();
    try (Settings unused = Settings.forRows(store.spark(), rows.size())) {
      store.append(store.spark().createDataFrame(rows, SCHEMA).coalesce(1));
    }
    CommitLog log = store.log();
    if (log.newest() == before + 1) {
      entries.forEach(entry -> texts.add(entry.toJson()));
      new EntryCache(log).write(before + 1, texts);
    }
  }

  private List<String> texts(long version) {
    if (version == CommitLog.NONE) {
      return List.of();
    }
    return new EntryCache(store.log())
        .read(version)
        .orElseGet(() -> store.read(version).select("entry").as(Encoders.STRING()).collectAsList());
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
