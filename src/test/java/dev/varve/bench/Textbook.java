package dev.varve.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.varve.cli.LauncherSpark;
import io.delta.tables.DeltaMergeBuilder;
import io.delta.tables.DeltaTable;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The Type 2 MERGE of Delta's documentation: the whole source is staged, and its changed rows once
 * more without a merge key. Like the original it has no surrogate keys and no deletion vectors.
 *
 * @param closesAbsent whether to close the members that a snapshot lacks, which the original does
 *     not do
 */
record Textbook(SparkSession spark, boolean closesAbsent) implements Loader {

  static final String NAME = "textbook";

  /** The whole process. Arguments: feed's folder, key, schema, date, threads, tables' folders. */
  public static void main(String[] words) {
    SparkSession spark = LauncherSpark.start(Settings.home());
    Feed feed =
        new Feed(Path.of(words[0]), "parquet", List.of(words[1]), StructType.fromDDL(words[2]));
    LocalDate date = LocalDate.parse(words[3]);
    Textbook textbook = new Textbook(spark, false);
    ExecutorService threads = Executors.newFixedThreadPool(Integer.parseInt(words[4]));
    try {
      Stream.of(words)
          .skip(5)
          .map(Path::of)
          .map(
              folder ->
                  CompletableFuture.runAsync(() -> textbook.load(folder, feed, date), threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdownNow();
      spark.stop();
    }
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void create(Path folder, Feed feed, LocalDate date) {
    boolean spaces = String.join("", feed.schema().fieldNames()).contains(" ");
    opened(feed.read(spark, date), date)
        .write()
        .format("delta")
        .options(spaces ? Map.of("delta.columnMapping.mode", "name") : Map.of())
        .save(Loader.table(folder).toString());
  }

  @Override
  public void load(Path folder, Feed feed, LocalDate date) {
    DeltaTable table = DeltaTable.forPath(spark, Loader.table(folder).toString());
    Dataset<Row> updates = feed.read(spark, date);
    Dataset<Row> changed =
        updates
            .as("s")
            .join(table.toDF().as("t"), currentVersion(feed, "s."))
            .where(differs(feed))
            .select("s.*");
    for (String key : feed.key()) {
      changed = changed.withColumn("merge_" + key, lit(null));
      updates = updates.withColumn("merge_" + key, col(key));
    }
    DeltaMergeBuilder merge =
        table
            .as("t")
            .merge(changed.union(updates).as("s"), currentVersion(feed, "s.merge_"))
            .whenMatched(differs(feed))
            .update(closing(date))
            .whenNotMatched()
            .insert(opening(feed, date));
    if (closesAbsent) {
      merge = merge.whenNotMatchedBySource(col("t.is_current")).update(closing(date));
    }
    merge.execute();
  }

  static Column currentVersion(Feed feed, String sourcePrefix) {
    return feed.key().stream()
        .map(key -> col("t." + key).equalTo(col(sourcePrefix + key)))
        .reduce(col("t.is_current"), Column::and);
  }

  static Column differs(Feed feed) {
    return not(
        feed.attributes().stream()
            .map(name -> col("t.`" + name + "`").eqNullSafe(col("s.`" + name + "`")))
            .reduce(Column::and)
            .orElseThrow());
  }

  static Dataset<Row> opened(Dataset<Row> rows, LocalDate date) {
    return rows.withColumn("valid_from", lit(Feed.asOf(date)))
        .withColumn("valid_to", lit(null).cast("timestamp"))
        .withColumn("is_current", lit(true));
  }

  static Map<String, Column> opening(Feed feed, LocalDate date) {
    Map<String, Column> values = new HashMap<>();
    for (String name : feed.schema().fieldNames()) {
      values.put("`" + name + "`", col("s.`" + name + "`"));
    }
    values.put("valid_from", lit(Feed.asOf(date)));
    values.put("valid_to", lit(null));
    values.put("is_current", lit(true));
    return values;
  }

  static Map<String, Column> closing(LocalDate date) {
    return Map.of("valid_to", lit(Feed.asOf(date)), "is_current", lit(false));
  }
}
