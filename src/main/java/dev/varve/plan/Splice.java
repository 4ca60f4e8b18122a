package dev.varve.plan;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Grain;
import dev.varve.model.Debut;
import dev.varve.model.Extract;
import dev.varve.model.Observations;
import dev.varve.model.Rejects;
import dev.varve.model.Resources;
import dev.varve.model.Stored;
import dev.varve.model.Versions;
import dev.varve.plan.history.Outcome;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;

/** Brings each flagged member's observations, versions and events together, and plans it. */
record Splice(Brief brief, Hashes hashes, Stored stored, Resources resources) {

  Draft draft(Flagged flagged) {
    Brief told = brief;
    QueryExecution sorted = byMember(gather(flagged)).queryExecution();
    JavaRDD<InternalRow> output =
        sorted
            .toRdd()
            .toJavaRDD()
            .mapPartitionsWithIndex(
                (partition, rows) -> new PartitionPlanner(partition, rows, told), false);
    Dataset<Row> uncached =
        sorted.sparkSession().internalCreateDataFrame(output.rdd(), Planned.schema(brief), false);
    JavaRDD<InternalRow> cached = resources.cache(uncached);
    Dataset<Row> planned = Resources.frame(cached, uncached);

    Tally tally = brief.emptyTally();
    SortedMap<Integer, Long> inserts = new TreeMap<>();
    for (Tally part : Planned.tallies(cached)) {
      tally.add(part);
      inserts.put(inserts.size(), part.inserts);
    }
    flagged
        .skipped()
        .forEach(
            (extract, rows) -> {
              tally.extracts.get(extract).rows += rows;
              tally.extracts.get(extract).count(Outcome.UNCHANGED, rows);
            });

    return new Draft(
        withKeys(unpack(planned, Planned.VERSION), inserts),
        tally.newestEvent == null ? Optional.empty() : Optional.of(unpack(planned, Planned.EVENT)),
        tally.counts().quarantined() == 0 ? Optional.empty() : Optional.of(rejects(planned)),
        tally);
  }

  /** One row for each observation, version and event, in the columns of {@link Wire}. */
  private Dataset<Row> gather(Flagged flagged) {
    Grain grain = brief.rules().grain();
    Instant since =
        brief.order().spansLoads() && !brief.extracts().stream().allMatch(Extract::isSnapshot)
            ? Debut.ALWAYS.at()
            : grain.start(grain.tick(flagged.earliest()));
    Dataset<Row> rows = Wire.observations(flagged.observations(), brief.shape());
    rows =
        append(
            rows,
            Wire.VERSION,
            stored.versions().map(all -> Wire.versions(all.where(flagged.members()), hashes)));
    return append(
        rows,
        Wire.EVENT,
        stored.eventsSince().apply(since).map(all -> Wire.events(all.where(flagged.members()))));
  }

  private static Dataset<Row> append(Dataset<Row> rows, String name, Optional<Dataset<Row>> more) {
    return more.map(them -> rows.unionByName(them, true))
        .orElseGet(() -> rows.withColumn(name, lit(null).cast("boolean")));
  }

  /** The sort also makes the numbering of new rows the same whenever a partition is computed. */
  private Dataset<Row> byMember(Dataset<Row> rows) {
    Column key = col(Wire.KEY);
    Column keyless = when(key.isNull(), col(Wire.OBSERVATION).getField(Observations.RAW));
    Column[] order =
        Arrays.stream(brief.shape().key().fieldNames()).map(key::getField).toArray(Column[]::new);
    Column[] keylessLast = Arrays.copyOf(order, order.length + 1);
    keylessLast[order.length] = key.isNull();
    return rows.repartition(hashes.key(), keyless).sortWithinPartitions(keylessLast);
  }

  private Dataset<Row> withKeys(Dataset<Row> versions, SortedMap<Integer, Long> inserts) {
    Column id = col(Versions.ID);
    Column partition = col(Planned.PARTITION);
    Column issued = KeyRanges.key(stored.totals().highestKey(), inserts, partition, id);
    return versions
        .withColumn(Versions.ID, when(partition.isNull(), id).otherwise(issued))
        .drop(Planned.PARTITION);
  }

  private static Dataset<Row> rejects(Dataset<Row> planned) {
    return unpack(planned, Planned.REJECT)
        .withColumn(Rejects.ROW, coalesce(col(Rejects.ROW), to_json(col(Versions.VALUES))))
        .drop(Versions.VALUES);
  }

  private static Dataset<Row> unpack(Dataset<Row> planned, String struct) {
    return planned.where(col(struct).isNotNull()).select(Planned.KEY, struct + ".*");
  }
}
