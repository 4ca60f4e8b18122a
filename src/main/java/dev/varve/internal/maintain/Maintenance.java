package dev.varve.internal.maintain;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.varve.internal.erase.ErasureRepair;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.Ledger;
import dev.varve.internal.ledger.LoadsTable;
import dev.varve.internal.ledger.RejectsTable;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.table.LocationCheck;
import dev.varve.internal.table.LogExpiry;
import dev.varve.internal.table.PropertyCheck;
import dev.varve.internal.table.Redaction;
import dev.varve.internal.table.WriteLock;
import dev.varve.internal.undo.UndoLimits;
import dev.varve.model.MaintainReport;
import io.delta.tables.DeltaTable;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Compacts, purges and vacuums a dimension and its siblings. No row changes, unless erased values
 * have come back.
 */
public record Maintenance(DimensionState state) {

  /**
   * Does the work.
   *
   * @param retention how long unused files are kept, or null for each table's own setting
   * @param force allows a retention shorter than that setting
   */
  public MaintainReport execute(@Nullable Duration retention, boolean force) {
    DeltaStore dimension = state.table();
    String name = state.requireDimension().job().name();
    List<DeltaStore> tables =
        Stream.of(
                dimension,
                LoadsTable.of(dimension).store(),
                EventsTable.of(dimension).store(),
                RejectsTable.of(dimension).store())
            .filter(DeltaStore::exists)
            .toList();
    LocationCheck.requireNoTableInside(dimension);
    // A run that died may have left properties that the checks would take for the tables' own.
    WriteLock.holding(
        dimension,
        () -> {
          tables.forEach(table -> new LogExpiry(table).resume());
          return this;
        });
    PropertyCheck.require(dimension);
    if (retention != null) {
      RetentionCheck.check(retention, force, tables);
    }
    configure(dimension.spark(), retention != null);

    DimensionState erased = ErasureRepair.search(state);
    erased.ledger().catchUp(); // before the commits below let the log expire
    List<MaintainReport.Table> done =
        WriteLock.holding(
            dimension, () -> tables.stream().map(it -> tidy(it, retention, erased)).toList());
    return new MaintainReport(name, done, UndoLimits.reach(dimension, Ledger.open(dimension)));
  }

  private static void configure(SparkSession spark, boolean retentionChecked) {
    RuntimeConfig conf = spark.conf();
    conf.set("spark.databricks.delta.retentionDurationCheck.enabled", !retentionChecked);
    conf.set("spark.databricks.delta.vacuum.retentionWindowIgnore.enabled", false);
    // A lite VACUUM passes over the files of writes that never committed.
    conf.set("spark.databricks.delta.vacuum.lite.enabled", false);
    conf.set("spark.databricks.delta.vacuum.logging.enabled", true);
    // VACUUM would list even the smallest table with 10,000 tasks.
    conf.set(
        "spark.sql.sources.parallelPartitionDiscovery.parallelism",
        spark.sparkContext().defaultParallelism());
  }

  private static MaintainReport.Table tidy(
      DeltaStore table, @Nullable Duration retention, DimensionState state) {
    if (table.equals(RejectsTable.of(state.table()).store())) {
      new Redaction(table).limitStatistics();
    }
    long before = files(table);
    table.delta().optimize().executeCompaction();
    // Rows that a deletion vector hides, erased values among them, are still in their files.
    table.spark().sql("REORG TABLE " + table.identifier() + " APPLY (PURGE)");
    vacuum(table.delta(), retention);
    long deleted = deleted(table);

    if (Duration.ZERO.equals(retention) && new LoggedValues(state).mayBeErased(table)) {
      // A partition's folder is named for its value, and VACUUM deletes it only once it is empty.
      List<String> partitions =
          table.delta().detail().select("partitionColumns").first().getList(0);
      partitions.forEach(level -> vacuum(table.delta(), retention));
      new LogExpiry(table).run(!partitions.isEmpty());
    }
    return new MaintainReport.Table(table.name(), before, files(table), deleted);
  }

  /** Delta prints a line of its own, and standard output is the caller's. */
  private static void vacuum(DeltaTable table, @Nullable Duration retention) {
    scala.Console.withOut(
        OutputStream.nullOutputStream(),
        () -> retention == null ? table.vacuum() : table.vacuum((double) retention.toHours()));
  }

  private static long files(DeltaStore table) {
    return table.delta().detail().select("numFiles").first().getLong(0);
  }

  /**
   * What the VACUUM just ended has logged. Where writers need no lock, a few may have come since.
   */
  private static long deleted(DeltaStore table) {
    return table
        .delta()
        .history(10)
        .where(col("operation").equalTo("VACUUM END"))
        .select(col("operationMetrics").getItem("numDeletedFiles").cast(LongType))
        .as(Encoders.LONG())
        .takeAsList(1)
        .stream()
        .findFirst()
        .orElse(0L);
  }
}
