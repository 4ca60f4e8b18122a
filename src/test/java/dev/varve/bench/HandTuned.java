package dev.varve.bench;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.apache.spark.sql.functions.when;

import io.delta.tables.DeltaTable;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * What a careful engineer writes: one join finds the new and changed rows, only those are staged,
 * and the MERGE matches on the surrogate key of a table with deletion vectors.
 */
record HandTuned(SparkSession spark) implements Loader {

  private static final String KEY = "surrogate_key";

  @Override
  public String name() {
    return "hand-tuned";
  }

  @Override
  public void create(Path folder, Feed feed, LocalDate date) {
    Textbook.opened(feed.read(spark, date), date)
        .withColumn(KEY, monotonically_increasing_id().plus(1))
        .write()
        .format("delta")
        .option("delta.enableDeletionVectors", true)
        .save(Loader.table(folder).toString());
  }

  @Override
  public void load(Path folder, Feed feed, LocalDate date) {
    DeltaTable table = DeltaTable.forPath(spark, Loader.table(folder).toString());
    long highest = table.toDF().agg(max(KEY)).first().getLong(0);
    Column old = col("t." + KEY);
    Column none = lit(null).cast("long");
    // A changed row is staged twice, to close and to insert, without running the join twice.
    Column mergeKeys = when(old.isNull(), array(none)).otherwise(array(old, none));
    Dataset<Row> staged =
        feed.read(spark, date)
            .as("s")
            .join(table.toDF().as("t"), Textbook.currentVersion(feed, "s."), "left")
            .where(old.isNull().or(Textbook.differs(feed)))
            .select(col("s.*"), explode(mergeKeys).as("merge_key"))
            .withColumn(KEY, monotonically_increasing_id().plus(highest + 1));
    Map<String, Column> opening = Textbook.opening(feed, date);
    opening.put(KEY, col("s." + KEY));
    table
        .as("t")
        .merge(staged.as("s"), old.equalTo(col("s.merge_key")).and(col("t.is_current")))
        .whenMatched()
        .update(Textbook.closing(date))
        .whenNotMatched()
        .insert(opening)
        .execute();
  }
}
