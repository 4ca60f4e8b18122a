package dev.varve.internal.lookup;

import static dev.varve.internal.lookup.Intervals.END;
import static dev.varve.internal.lookup.Intervals.START;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.sequence;

import dev.varve.internal.schema.Validity;
import java.util.function.BiFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A range join on key and bucket, for a dimension of any size. */
record ShuffleSearch(Intervals intervals, Buckets buckets, boolean nullKeys) implements Search {

  private static final String BUCKET = Intervals.PREFIX + "bucket";

  @Override
  public Dataset<Row> apply(Probe probe) {
    SparkSession spark = probe.rows().sparkSession();
    Column[] stored = intervals.keyColumns();
    Column[] asked = probe.keyColumns();
    Column tick = col(Probe.TICK);
    Column matches = new Validity(col(START), col(END)).covers(tick);
    for (int i = 0; i < stored.length; i++) {
      matches =
          matches.and(nullKeys ? asked[i].eqNullSafe(stored[i]) : asked[i].equalTo(stored[i]));
    }

    Dataset<Row> versions = intervals.rows();
    if (!buckets.isEmpty()) {
      BiFunction<Column[], Column, Column> bucket = buckets.function(spark);
      Column touched =
          sequence(bucket.apply(stored, col(START)), bucket.apply(stored, col(END).minus(1)));
      versions = versions.withColumn(BUCKET, explode(touched));
      matches = matches.and(bucket.apply(asked, tick).equalTo(col(BUCKET)));
    }
    return probe.rows().join(versions, matches, "left");
  }
}
