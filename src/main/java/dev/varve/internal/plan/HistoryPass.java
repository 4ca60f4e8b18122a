package dev.varve.internal.plan;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.history.Outcome;
import dev.varve.internal.plan.compare.Differences.Flagged;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.plan.member.PartitionPlanner;
import dev.varve.internal.plan.member.PlanContext;
import dev.varve.internal.plan.member.PlannerInput;
import dev.varve.internal.plan.member.PlannerOutput;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.RejectColumns;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import java.util.Arrays;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Brings each flagged member's observations, versions and events together, and plans it. */
record HistoryPass(
    PlanContext context, Hashes hashes, StoredDimension stored, Outlook outlook, LoadCache cache) {

  Draft draft(Flagged flagged) {
    Optional<Dataset<Row>> versions = stored.versions().map(all -> all.where(flagged.members()));
    Outlines outlines = new Outlines(context, stored, outlook.reach());
    Draft draft = draft(flagged, versions.map(outlines::among));
    return draft.tally().lacksValues ? draft(flagged, versions.map(Outlines::none)) : draft;
  }

  private Draft draft(Flagged flagged, Optional<Dataset<Row>> versions) {
    // The rows that a load replaces are among these, and need no second scan of the table.
    Optional<Dataset<Row>> kept =
        versions.filter(it -> VersionColumns.wholeRows(it).isPresent()).map(cache::cache);
    Dataset<Row> members = byMember(gather(flagged, kept.or(() -> versions)));
    Dataset<Row> planned = cache.cache(PartitionPlanner.plan(members, context));

    Tally tally = context.emptyTally();
    SortedMap<Integer, Long> inserts = new TreeMap<>();
    for (Tally part : PlannerOutput.tallies(planned)) {
      tally.add(part);
      inserts.put(inserts.size(), part.inserts);
    }
    flagged
        .unchanged()
        .forEach(
            (extract, rows) -> tally.extracts.get(extract).countUnplanned(Outcome.UNCHANGED, rows));

    return new Draft(
        withKeys(unpack(planned, PlannerOutput.VERSION), inserts),
        kept.flatMap(VersionColumns::wholeRows),
        tally.newestEvent == null
            ? Optional.empty()
            : Optional.of(unpack(planned, PlannerOutput.EVENT)),
        tally.counts().quarantined() == 0 ? Optional.empty() : Optional.of(rejects(planned)),
        tally);
  }

  /** One row for each observation, version and event, in the columns of {@link PlannerInput}. */
  private Dataset<Row> gather(Flagged flagged, Optional<Dataset<Row>> versions) {
    Dataset<Row> rows = PlannerInput.observations(flagged.observations(), context.shape());
    rows =
        append(rows, PlannerInput.VERSION, versions.map(it -> PlannerInput.versions(it, hashes)));
    return append(
        rows,
        PlannerInput.EVENT,
        stored
            .eventsSince()
            .apply(outlook.since)
            .map(all -> PlannerInput.events(all.where(flagged.members()))));
  }

  private static Dataset<Row> append(Dataset<Row> rows, String name, Optional<Dataset<Row>> more) {
    return more.map(them -> rows.unionByName(them, true))
        .orElseGet(() -> rows.withColumn(name, lit(null).cast("boolean")));
  }

  /** The sort also makes the numbering of new rows the same whenever a partition is computed. */
  private Dataset<Row> byMember(Dataset<Row> rows) {
    Column key = col(PlannerInput.KEY);
    Column keyless = when(key.isNull(), col(PlannerInput.OBSERVATION).getField(SourceBatch.RAW));
    Column[] order =
        Arrays.stream(context.shape().key().fieldNames()).map(key::getField).toArray(Column[]::new);
    Column[] keylessLast = Arrays.copyOf(order, order.length + 1);
    keylessLast[order.length] = key.isNull();
    return rows.repartition(hashes.key(), keyless).sortWithinPartitions(keylessLast);
  }

  private Dataset<Row> withKeys(Dataset<Row> versions, SortedMap<Integer, Long> inserts) {
    Column id = col(VersionColumns.ID);
    Column partition = col(PlannerOutput.PARTITION);
    Column issued = KeyRanges.key(stored.totals().highestKey(), inserts, partition, id);
    return versions
        .withColumn(VersionColumns.ID, when(partition.isNull(), id).otherwise(issued))
        .drop(PlannerOutput.PARTITION);
  }

  private static Dataset<Row> rejects(Dataset<Row> planned) {
    return unpack(planned, PlannerOutput.REJECT)
        .withColumn(
            RejectColumns.ROW,
            coalesce(col(RejectColumns.ROW), to_json(col(VersionColumns.VALUES))))
        .drop(VersionColumns.VALUES);
  }

  private static Dataset<Row> unpack(Dataset<Row> planned, String struct) {
    return planned.where(col(struct).isNotNull()).select(PlannerOutput.KEY, struct + ".*");
  }
}
