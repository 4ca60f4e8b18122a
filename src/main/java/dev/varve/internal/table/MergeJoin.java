package dev.varve.internal.table;

import static dev.varve.internal.text.ColumnNames.quote;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.Footprint;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.spark.SharedValue;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Layout;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * How MERGE joins a change set to its table, and so which files it leaves.
 *
 * @param storedRows about how many rows the table has
 * @param updatesOthers whether it also updates rows that the change set does not name
 */
record MergeJoin(
    DeltaStore table,
    Dimension planned,
    ChangeSet changes,
    long storedRows,
    boolean updatesOthers) {

  private enum Tactic {
    /** The table is small, or nothing changes. */
    FEW,
    /** Only the replaced rows meet the source. With no shuffle, rows keep their partitions. */
    BROADCAST,
    /** The same rows meet, but may not be broadcast. */
    NARROW,
    /** Whole files are shuffled and written again, so Spark must choose the number of tasks. */
    WIDE
  }

  /** What a broadcast needs for a row, apart from its values. */
  private static final long BYTES_PER_KEY = 50;

  /** Keeps what is collected under Spark's default limit on results, 1 GB. */
  private static final long MOST_BROADCAST = 512L << 20;

  /** The bytes of all MERGEs under way, since loads that run side by side share the heap. */
  private static final AtomicLong UNDER_WAY = new AtomicLong();

  /**
   * Runs a MERGE under the settings that suit it.
   *
   * @param rows the change set in the table's columns
   * @param idle joins the source, and is not written
   * @param merge takes the source, and a condition on the alias {@code target}
   */
  void run(Dataset<Row> rows, Dataset<Row> idle, BiConsumer<Dataset<Row>, Column> merge) {
    try (ScopedConf conf = ScopedConf.apply(spark(), DeltaSettings.forMerge(planned.rows(), rows));
        LoadCache cache = new LoadCache(spark())) {
      Tactic tactic = choose(rows, cache);
      boolean byBroadcast = tactic == Tactic.BROADCAST;
      conf.and(
          switch (tactic) {
            case FEW -> DeltaSettings.FOR_FEW_ROWS;
            case BROADCAST, NARROW -> DeltaSettings.forJoins(changes.tasks(), byBroadcast);
            case WIDE -> Map.of();
          });
      Consumer<Dataset<Row>> writer =
          inFiles -> {
            Dataset<Row> source = inFiles.unionByName(idle, true);
            merge.accept(byBroadcast ? broadcast(source) : source, touched(cache));
          };
      if (byBroadcast && FileGroups.pay(changes)) {
        FileGroups.of(changes).write(planned.job(), rows, writer);
      } else {
        writer.accept(rows.coalesce(changes.tasks()));
      }
    }
  }

  private Tactic choose(Dataset<Row> rows, LoadCache cache) {
    if (isSmall() || (changes.isEmpty() && !updatesOthers)) {
      return Tactic.FEW;
    }
    if (updatesOthers || (replacesRows() && !DeltaSettings.writesVectors(table))) {
      return Tactic.WIDE;
    }
    return SessionInternals.allowsBroadcasts(spark()) && writesAllColumns(rows) && findsRoom(cache)
        ? Tactic.BROADCAST
        : Tactic.NARROW;
  }

  /** The size of a column that no load writes is not known. */
  private boolean writesAllColumns(Dataset<Row> rows) {
    return ColumnNames.setOf(List.of(rows.columns()))
        .containsAll(List.of(planned.rows().columns()));
  }

  /**
   * MERGE broadcasts the matched rows, whole for all that Delta promises, and copies them a few
   * times on the way. They count until the cache is closed.
   */
  private boolean findsRoom(LoadCache cache) {
    long bytes = changes.footprint().bytes() + changes.size() * BYTES_PER_KEY;
    cache.onClose(() -> UNDER_WAY.addAndGet(-bytes));
    return UNDER_WAY.addAndGet(bytes)
        <= Math.min(SharedValue.smallestHeap(spark()) / 8, MOST_BROADCAST);
  }

  /** A condition on the table alone, without which MERGE would shuffle all of its rows. */
  private Column touched(LoadCache cache) {
    Layout layout = planned.job().layout();
    Column id = col("target." + quote(layout.surrogateKey()));
    if (!replacesRows()) {
      return id.isNull(); // true of no row, as file statistics show
    }
    if (isSmall()) {
      return lit(true);
    }
    Footprint bounds = changes.footprint();
    Column end = col("target." + quote(layout.validTo()));
    return id.between(bounds.lowestId(), bounds.highestId())
        .and(planned.codec().endsFrom(bounds.oldestEnd(), end))
        .and(MergeTargetFilter.test(changes, id, cache));
  }

  private boolean replacesRows() {
    return changes.updates() + changes.removes() > 0;
  }

  private boolean isSmall() {
    return ScopedConf.areFew(spark(), storedRows);
  }

  private SparkSession spark() {
    return table.spark();
  }
}
