package dev.varve.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.first;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.spark_partition_id;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.when;

import dev.varve.model.Extract;
import dev.varve.model.Observations;
import dev.varve.model.Tripwire;
import dev.varve.plan.history.Outcome;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The first load of one clean snapshot, where every row is simply a new member. Only key hashes are
 * shuffled, and the rows go straight from the source to the table.
 */
record FirstSnapshot(Brief brief, Hashes hashes) {

  /** Returns nothing if the rows need sorting out: some are bad, or some member occurs twice. */
  Optional<Draft> draft(Observations observations) {
    if (brief.extracts().size() != 1 || !brief.extracts().get(0).isSnapshot()) {
      return Optional.empty();
    }
    SortedMap<Integer, Long> sizes = new TreeMap<>();
    for (Row partition : survey(observations.rows()).collectAsList()) {
      if (partition.getLong(2) > 1) {
        return Optional.empty();
      }
      sizes.put(partition.getInt(0), partition.getLong(1));
    }

    Extract snapshot = brief.extracts().get(0);
    Tally tally = brief.emptyTally();
    tally.inserts = sizes.values().stream().mapToLong(Long::longValue).sum();
    tally.gained = tally.inserts;
    tally.extracts.get(0).rows = tally.inserts;
    tally.extracts.get(0).count(Outcome.ADDED, tally.inserts);

    // The write reads the source again, and must find the files that were surveyed.
    Dataset<Row> rows =
        observations
            .rows()
            .where(Tripwire.afterEachTask(observations.unchanged()))
            .withColumn("place", KeyRanges.place());
    Dataset<Row> versions =
        new FirstVersions(brief.rules(), brief.shape())
            .of(
                rows,
                KeyRanges.key(0, sizes, spark_partition_id(), col("place")),
                brief.rules().grain().tick(snapshot.asOf()),
                false);
    return Optional.of(new Draft(versions, Optional.empty(), Optional.empty(), tally));
  }

  /** For each partition: its members, and the most rows that any has, a bad one counting twice. */
  private Dataset<Row> survey(Dataset<Row> rows) {
    return rows.select(
            hashes.key().as("member"),
            spark_partition_id().as("partition"),
            when(col(Observations.PROBLEM).isNull(), 1).otherwise(2).as("weight"))
        .groupBy("member")
        .agg(first("partition").as("partition"), sum("weight").as("weight"))
        .groupBy("partition")
        .agg(count(lit(1)), max("weight"));
  }
}
