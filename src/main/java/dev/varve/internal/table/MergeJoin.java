package dev.varve.internal.table;

import static dev.varve.internal.text.ColumnNames.quote;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.Footprint;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.spark.SharedValue;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Layout;
import java.util.List;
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
record MergeJoin(Dimension planned, ChangeSet changes, long storedRows, boolean updatesOthers) {

  /** What a broadcast needs for a row, apart from its values. */
  private static final long BYTES_PER_KEY = 50;

  /** Keeps what is collected under Spark's default limit on results, 1 GB. */
  private static final long MOST_BROADCAST = 512L << 20;

  /**
   * Runs a MERGE under the settings that suit it.
   *
   * @param rows the change set in the table's columns
   * @param idle joins the source, and is not written
   * @param merge takes the source, and a condition on the alias {@code target}
   */
  void run(Dataset<Row> rows, Dataset<Row> idle, BiConsumer<Dataset<Row>, Column> merge) {
    boolean isPlain = !updatesOthers && !changes.isEmpty() && !isSmall();
    boolean byBroadcast = isPlain && fitsBroadcast(rows);
    try (ScopedConf conf =
            isPlain
                ? DeltaSettings.forJoins(spark(), changes.tasks(), byBroadcast)
                : DeltaSettings.forRows(spark(), updatesOthers ? storedRows : 0);
        LoadCache cache = new LoadCache(spark())) {
      conf.and(DeltaSettings.forMerge(planned.rows(), rows));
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

  /**
   * Whether MERGE can join without a shuffle, and so leave the rows in the files that they are
   * given in. It then broadcasts the matched rows, whole for all that Delta promises, and copies
   * them a few times on the way. The size of a column that no load writes is not known.
   */
  private boolean fitsBroadcast(Dataset<Row> rows) {
    long room = Math.min(SharedValue.smallestHeap(spark()) / 8, MOST_BROADCAST);
    return changes.footprint().bytes() + changes.size() * BYTES_PER_KEY <= room
        && ColumnNames.setOf(List.of(rows.columns()))
            .containsAll(List.of(planned.rows().columns()));
  }

  /** A condition on the table alone, without which MERGE would shuffle all of its rows. */
  private Column touched(LoadCache cache) {
    Layout layout = planned.job().layout();
    Column id = col("target." + quote(layout.surrogateKey()));
    if (changes.updates() + changes.removes() == 0) {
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

  private boolean isSmall() {
    return ScopedConf.areFew(spark(), storedRows);
  }

  private SparkSession spark() {
    return changes.rows().sparkSession();
  }
}
