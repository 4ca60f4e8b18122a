package dev.varve.internal.plan;

import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.history.Rules;
import dev.varve.internal.plan.check.ColumnChecks;
import dev.varve.internal.plan.check.LoadChecks;
import dev.varve.internal.plan.check.SnapshotDays;
import dev.varve.internal.plan.check.UntidyKeys;
import dev.varve.internal.plan.compare.ChangeSurvey;
import dev.varve.internal.plan.compare.Comparison;
import dev.varve.internal.plan.compare.Differences;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.plan.compare.MissingMembers;
import dev.varve.internal.plan.compare.ScopeSurvey;
import dev.varve.internal.plan.compare.Sides;
import dev.varve.internal.plan.member.ColumnDebuts;
import dev.varve.internal.plan.member.PlanContext;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.Coverage;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.LoadRequest;
import dev.varve.internal.schema.LoadedSnapshot;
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
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Works out what observations do to a stored dimension. It writes nothing. A plan's rows stay in
 * the cache that it is given.
 */
public record Planner(
    SparkSession spark, Job job, StoredDimension stored, long loadId, LoadCache cache) {

  /**
   * Plans one load.
   *
   * @throws dev.varve.model.RefusedException if it breaks a rule or, unless forced, trips a guard
   */
  public Plan plan(SourceBatch read, LoadRequest request) {
    SourceBatch source = job.deletes() == Job.Deletes.IGNORE ? read.withoutDeletes() : read;
    ChangeSurvey changeSurvey = new ChangeSurvey(source);
    ScopeSurvey scopes = ScopeSurvey.of(job, source);
    ColumnDebuts columns = new ColumnDebuts(source, stored, changeSurvey, loadId);
    Outlook outlook = new Outlook(job, columns, scopes, request);
    if (!request.options().force()) {
      outlook.refuseOtherScopes();
      UntidyKeys.refuse(job, source, stored);
    }
    PlanContext context =
        PlanContext.of(
            job, source, outlook.debuts(), outlook.shared(), request, stored.adopted(), loadId);
    Hashes hashes = Hashes.of(job, source.shape());
    Sides sides =
        new Sides(
            source,
            toCompare(context),
            changeSurvey,
            scopes,
            outlook.needsEveryMember,
            outlook.newOwnTimes(),
            context.timelines(),
            hashes,
            context.rules().grain(),
            cache);
    Draft draft = draft(Comparison.of(sides), context, hashes, outlook);
    Map<String, FirstSeen> firstSeen = check(draft, context, columns, scopes, request);
    ChangeSet changes = changeSet(draft, context.shape(), hashes);

    Tally tally = draft.tally();
    return new Plan(
        changes,
        draft.events(),
        tally.newestEvent,
        earliest(context, tally),
        draft.rejects(),
        tally.counts(),
        changesByColumn(context, tally),
        firstSeen,
        totalsAfter(changes, tally, seesEveryMember(context)),
        outlook.coverage(context, tally),
        LoadChecks.warnings(tally));
  }

  /** Plans a placeholder for each {@link VersionColumns#KEY} among the rows that no member has. */
  public Plan placeholders(Dataset<Row> keys, Shape shape) {
    Rules rules = Rules.of(job, List.of(shape.attributes().fieldNames()));
    Draft draft = new Placeholders(spark, rules, shape, stored, cache).draft(keys);
    ChangeSet changes = changeSet(draft, shape, Hashes.of(job, shape));
    long added = draft.tally().inserts;
    return new Plan(
        changes,
        Optional.empty(),
        null,
        null,
        Optional.empty(),
        new Counts(0, added, 0, 0, 0, 0, 0, 0, 0, 0),
        Map.of(),
        stored.debuts(),
        totalsAfter(changes, draft.tally(), false),
        Coverage.NONE,
        List.of());
  }

  private StoredDimension toCompare(PlanContext context) {
    List<LoadedSnapshot> arriving = context.shared().arriving();
    return context.rules().ignoresAbsence() && !arriving.isEmpty()
        ? MissingMembers.leftOut(stored, arriving.get(0).asOf())
        : stored;
  }

  private Draft draft(
      Differences differences, PlanContext context, Hashes hashes, Outlook outlook) {
    return differences instanceof Differences.AllNew members
        ? new FirstVersions(context.rules(), context.shape())
            .draft(members, context.extracts().get(0))
        : new HistoryPass(context, hashes, stored, outlook, cache)
            .draft((Differences.Flagged) differences);
  }

  /** Refuses a draft that must not be written, or tells when each attribute was first seen. */
  private Map<String, FirstSeen> check(
      Draft draft,
      PlanContext context,
      ColumnDebuts debuts,
      ScopeSurvey scopes,
      LoadRequest request) {
    boolean force = request.options().force();
    ColumnChecks columns = new ColumnChecks(debuts, draft.tally());
    new LoadChecks(job, context, draft.tally(), stored, columns, scopes, force).enforce();
    boolean readsSnapshots =
        job.snapshots() != null || (job.changes() == null && context.timelines() == null);
    if (readsSnapshots && request.isDatedByDay(job.snapshots())) {
      new SnapshotDays(job, context.extracts(), stored)
          .refuseDoubtfulChanges(
              draft.events(),
              context.shared().truncates().stream().map(it -> it.rank().at()).toList(),
              force);
    }
    return columns.firstSeen();
  }

  private ChangeSet changeSet(Draft draft, Shape shape, Hashes hashes) {
    return new ChangeSet(
        draft
            .versions()
            .withColumns(
                Map.of(VersionColumns.HASH, hashes.values(), VersionColumns.LOAD_ID, lit(loadId))),
        shape,
        draft.tally().inserts,
        draft.tally().updates,
        draft.tally().removes,
        draft.tally().ended,
        draft.tally().footprint,
        draft.fetched());
  }

  private static @Nullable Instant earliest(PlanContext context, Tally tally) {
    Stream<Instant> snapshots =
        context.extracts().stream().filter(Extract::isSnapshot).map(Extract::asOf);
    return Stream.concat(snapshots, Stream.ofNullable(tally.oldestEvent))
        .min(Instant::compareTo)
        .orElse(null);
  }

  private boolean seesEveryMember(PlanContext context) {
    return job.scope().isEmpty()
        && context.extracts().stream()
            .filter(Extract::isSnapshot)
            .anyMatch(it -> !stored.hasSnapshotAfter(it.asOf()));
  }

  private TableTotals totalsAfter(ChangeSet changes, Tally tally, boolean checkedEveryMember) {
    TableTotals before = stored.totals();
    return new TableTotals(
        before.highestKey() + tally.inserts,
        before.rows() + changes.inserts() - changes.removes(),
        before.current() + tally.gained,
        before.unknownMember(),
        before.hashesTrusted() || (checkedEveryMember && tally.counts().quarantined() == 0),
        before.unknownRow());
  }

  private static Map<String, Long> changesByColumn(PlanContext context, Tally tally) {
    Map<String, Long> changes = new LinkedHashMap<>();
    for (int column = 0; column < tally.changesByColumn.length; column++) {
      if (tally.changesByColumn[column] > 0) {
        changes.put(context.attribute(column), tally.changesByColumn[column]);
      }
    }
    return changes;
  }
}
