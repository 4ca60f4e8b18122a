package dev.varve.internal.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.spark_partition_id;

import dev.varve.internal.history.Rules;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The rows that stand in for members whom facts have named and no load has. */
record Placeholders(
    SparkSession spark, Rules rules, Shape shape, StoredDimension stored, LoadCache cache) {

  private static final String PARTITION = "partition";
  private static final String PLACE = "place";

  /** Takes rows of {@link VersionColumns#KEY}, with repeats, from any session. */
  Draft draft(Dataset<Row> keys) {
    Dataset<Row> unseen = cache.materialise(numbered(withoutMembers(keys.distinct())));
    // A write runs in the session of its first relation, and must run in the planner's.
    Dataset<Row> own = spark.createDataFrame(List.<Row>of(), unseen.schema()).union(unseen);

    SortedMap<Integer, Long> sizes = new TreeMap<>();
    for (Row size : own.groupBy(PARTITION).count().collectAsList()) {
      sizes.put(size.getAs(PARTITION), size.getAs("count"));
    }
    Tally tally = new Tally(0, 0);
    tally.inserts = sizes.values().stream().mapToLong(Long::longValue).sum();
    Column id = KeyRanges.key(stored.totals().highestKey(), sizes, col(PARTITION), col(PLACE));
    Dataset<Row> rows = new FirstVersions(rules, shape).blank(own, id, true);
    return new Draft(rows, Optional.empty(), Optional.empty(), Optional.empty(), tally);
  }

  /** A member with none but withdrawn rows has no history, and so counts as unseen. */
  private Dataset<Row> withoutMembers(Dataset<Row> keys) {
    return stored
        .versions()
        .map(rows -> rows.where(Validity.shown().isLive()))
        .map(rows -> rows.select(col(VersionColumns.KEY).as("member")))
        .map(known -> keys.join(known, col(VersionColumns.KEY).equalTo(col("member")), "left_anti"))
        .orElse(keys);
  }

  /** In a fixed order, so that a partition that is lost gets the same keys again. */
  private Dataset<Row> numbered(Dataset<Row> keys) {
    return keys.repartition(spark.sparkContext().defaultParallelism(), col(VersionColumns.KEY))
        .sortWithinPartitions(VersionColumns.KEY)
        .select(
            col(VersionColumns.KEY),
            spark_partition_id().as(PARTITION),
            KeyRanges.place().as(PLACE));
  }
}
