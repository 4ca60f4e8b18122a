package dev.varve.internal.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.history.Rules;
import dev.varve.internal.plan.check.ColumnChecks;
import dev.varve.internal.plan.check.LoadChecks;
import dev.varve.internal.plan.check.SnapshotDays;
import dev.varve.internal.plan.compare.Comparison;
import dev.varve.internal.plan.compare.Flagged;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.plan.member.PlanContext;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.job.Job;
import dev.varve.model.Counts;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Works out what observations do to a stored dimension. It writes nothing. A plan's rows stay in
 * the cache that it is given.
 */
public final class Planner {

  private final SparkSession spark;
  private final Job job;
  private final StoredDimension stored;
  private final long loadId;
  private final LoadCache cache;

  public Planner(
      SparkSession spark, Job job, StoredDimension stored, long loadId, LoadCache cache) {
    this.spark = spark;
    this.job = job;
    this.stored = stored;
    this.loadId = loadId;
    this.cache = cache;
  }

  /**
   * Plans one load.
   *
   * @throws dev.varve.model.RefusedException if it breaks a rule or, unless forced, trips a guard
   */
  public Plan plan(SourceBatch observations, LoadRequest request) {
    PlanContext brief = PlanContext.of(job, observations, stored, request, loadId);
    Hashes hashes = Hashes.of(job, observations.shape());

    Optional<Draft> first =
        stored.versions().isEmpty()
            ? new FirstSnapshot(brief, hashes).draft(observations)
            : Optional.empty();
    Draft draft = first.orElseGet(() -> splice(observations, brief, hashes));

    Tally tally = draft.tally();
    ColumnChecks debuts = new ColumnChecks(brief, tally, stored);
    new LoadChecks(job, brief, tally, stored, debuts, request.options().force()).enforce();
    if (request.isDated(job.snapshots()) && (job.snapshots() != null || job.changes() == null)) {
      new SnapshotDays(job, brief.extracts(), stored)
          .refuseDoubtfulChanges(draft, request.options().force());
    }

    ChangeSet changes = changeSet(draft, brief.rules(), brief.shape(), hashes);
    return new Plan(
        changes,
        draft.events(),
        tally.newestEvent,
        earliest(brief, tally),
        draft.rejects(),
        tally.counts(),
        changesByColumn(brief, tally),
        debuts.all(),
        totalsAfter(changes, tally, seesEveryMember(brief)));
  }

  /** Plans a placeholder for each {@link VersionColumns#KEY} among the rows that no member has. */
  public Plan placeholders(Dataset<Row> keys, Shape shape) {
    Rules rules = Rules.of(job, List.of(shape.attributes().fieldNames()));
    Draft draft = new Placeholders(spark, rules, shape, stored, cache).draft(keys);
    ChangeSet changes = changeSet(draft, rules, shape, Hashes.of(job, shape));
    long added = draft.tally().inserts;
    return new Plan(
        changes,
        Optional.empty(),
        null,
        null,
        Optional.empty(),
        new Counts(0, added, 0, 0, 0, 0, 0, 0, 0),
        Map.of(),
        stored.debuts(),
        totalsAfter(changes, draft.tally(), false));
  }

  private Draft splice(SourceBatch observations, PlanContext brief, Hashes hashes) {
    StoredDimension checked = stored.totals().hashesTrusted() ? stored : withHashesChecked(hashes);
    Flagged flagged = Comparison.flag(observations, checked, hashes, brief.rules().grain(), cache);
    return new Splice(brief, hashes, stored, cache).draft(flagged);
  }

  /** Another writer may have changed values and left their hash, so a hash must prove itself. */
  private StoredDimension withHashesChecked(Hashes hashes) {
    Column hash = col(VersionColumns.HASH);
    Column proven = when(hash.equalTo(hashes.values()), hash);
    return stored.withVersions(rows -> rows.withColumn(VersionColumns.HASH, proven));
  }

  private ChangeSet changeSet(Draft draft, Rules rules, Shape shape, Hashes hashes) {
    Dataset<Row> rows = draft.versions();
    long inserts = draft.tally().inserts;
    if (job.unknownMember() && !stored.totals().unknownMember()) {
      rows = rows.unionByName(new FirstVersions(rules, shape).unknownMember(spark));
      inserts++;
    }
    return new ChangeSet(
        rows.withColumns(
            Map.of(VersionColumns.HASH, hashes.values(), VersionColumns.LOAD_ID, lit(loadId))),
        shape,
        inserts,
        draft.tally().updates,
        draft.tally().removes);
  }

  private static @Nullable Instant earliest(PlanContext brief, Tally tally) {
    Stream<Instant> snapshots =
        brief.extracts().stream().filter(Extract::isSnapshot).map(Extract::asOf);
    return Stream.concat(snapshots, Stream.ofNullable(tally.oldestEvent))
        .min(Instant::compareTo)
        .orElse(null);
  }

  private boolean seesEveryMember(PlanContext brief) {
    return brief.extracts().stream()
        .filter(Extract::isSnapshot)
        .anyMatch(it -> !stored.hasSnapshotAfter(it.asOf()));
  }

  private TableTotals totalsAfter(ChangeSet changes, Tally tally, boolean checkedEveryMember) {
    TableTotals before = stored.totals();
    return new TableTotals(
        before.highestKey() + tally.inserts,
        before.rows() + changes.inserts() - changes.removes(),
        before.current() + tally.gained,
        before.unknownMember() || job.unknownMember(),
        before.hashesTrusted() || (checkedEveryMember && tally.counts().quarantined() == 0));
  }

  private static Map<String, Long> changesByColumn(PlanContext brief, Tally tally) {
    Map<String, Long> changes = new LinkedHashMap<>();
    for (int column = 0; column < tally.changesByColumn.length; column++) {
      if (tally.changesByColumn[column] > 0) {
        changes.put(brief.attribute(column), tally.changesByColumn[column]);
      }
    }
    return changes;
  }
}
