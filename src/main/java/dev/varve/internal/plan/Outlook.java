package dev.varve.internal.plan;

import dev.varve.internal.history.Debut;
import dev.varve.internal.history.Debuts;
import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Snapshots;
import dev.varve.internal.plan.compare.ChangeSurvey.TruncateRow;
import dev.varve.internal.plan.compare.ScopeSurvey;
import dev.varve.internal.plan.member.ColumnDebuts;
import dev.varve.internal.plan.member.OrderRules;
import dev.varve.internal.plan.member.PlanContext;
import dev.varve.internal.plan.member.PlanContext.Shared;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.Coverage;
import dev.varve.internal.schema.Coverage.Truncate;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.LoadRequest;
import dev.varve.internal.schema.LoadedSnapshot;
import dev.varve.internal.schema.LoadedSnapshot.Scoped;
import dev.varve.internal.schema.Scopes;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.job.Role;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * How far a load reaches: which members besides those that it names, and how far into their past.
 */
final class Outlook {

  private final Job job;
  private final SourceBatch source;
  private final StoredDimension stored;
  private final Debuts debuts;
  private final OrderRules order;
  private final Instant earliest;
  private final long loadId;
  private final List<LoadedSnapshot> snapshots = new ArrayList<>();
  private final List<TruncateRow> truncates = new ArrayList<>();

  /** No event before this time bears on the load. */
  final Instant since;

  /** Whether the load may change a member whose row is as stored, or that it has no row for. */
  final boolean needsEveryMember;

  Outlook(Job job, ColumnDebuts columns, ScopeSurvey scopes, LoadRequest request) {
    this.job = job;
    this.source = columns.source();
    this.stored = columns.stored();
    this.debuts = columns.all(job);
    this.order = OrderRules.of(job, request);
    this.earliest = columns.changes().earliest();
    this.loadId = columns.loadId();
    for (Extract extract : source.extracts().stream().filter(Extract::isSnapshot).toList()) {
      long[] ids = scopes.of(snapshots.size()).stream().mapToLong(ScopeSurvey.Scope::id).toArray();
      String file = request.isFile(extract.name()) ? extract.name() : null;
      Scoped scoped = new Scoped(snapshots.size(), job.scope(), new Scopes(ids), file);
      snapshots.add(new LoadedSnapshot(extract.asOf(), loadId, scopes.isScoped() ? scoped : null));
    }
    Set<Rank> known = new TreeSet<>();
    stored
        .coverage()
        .truncates()
        .forEach(it -> known.add(identity(new Rank(it.at(), false, it.order()))));
    for (TruncateRow row : columns.changes().truncates()) {
      Rank rank = order.ranked(row.rank(), row.file());
      if (known.add(identity(rank))) {
        truncates.add(new TruncateRow(row.extract(), rank, row.file()));
      }
    }
    this.since = oldestBearing();
    this.needsEveryMember = reachesUnflagged();
  }

  /** A change without a time of its own is known by its place in the log. */
  private Rank identity(Rank change) {
    return order.lowerOrder() == Source.LowerOrder.STALE
            && change.order().stream().anyMatch(Objects::nonNull)
        ? new Rank(Instant.EPOCH, false, change.order())
        : change;
  }

  /** Late data cannot be placed among snapshots whose scopes are values of other columns. */
  void refuseOtherScopes() {
    for (LoadedSnapshot later : stored.snapshots()) {
      Scoped scoped = later.scoped();
      if (scoped != null
          && later.asOf().isAfter(earliest)
          && !isSame(scoped.columns(), job.scope())) {
        throw new RefusedException(
            "This load has data from before the snapshot of %s, which was loaded with `snapshots.scope: %s`, and so needs that setting to be placed. If these columns have only been renamed, run once with LoadOptions.force."
                .formatted(Wording.time(later.asOf(), job.timezone()), scoped.columns()));
      }
    }
  }

  private static boolean isSame(List<String> columns, List<String> others) {
    return columns.toString().equalsIgnoreCase(others.toString());
  }

  Debuts debuts() {
    return debuts;
  }

  Shared shared() {
    // Of the earlier ones, the last whole snapshot tells when any member was last observed.
    Instant lastWhole =
        stored.snapshots().stream()
            .filter(it -> it.scopes() == null && it.asOf().isBefore(since))
            .map(LoadedSnapshot::asOf)
            .max(Comparator.naturalOrder())
            .orElse(since);
    List<LoadedSnapshot> loaded =
        stored.snapshots().stream()
            .filter(it -> !it.asOf().isBefore(it.scopes() == null ? lastWhole : since))
            .toList();
    return new Shared(
        Snapshots.of(loaded, snapshots),
        snapshots,
        stored.coverage().truncates().stream().filter(it -> !it.at().isBefore(since)).toList(),
        truncates);
  }

  /** What the ledger must remember, beyond the load's inputs. */
  Coverage coverage(PlanContext context, Tally tally) {
    Instant horizon = context.horizon();
    return new Coverage(
        snapshots.stream().filter(it -> it.scopes() != null).toList(),
        truncates.stream()
            .filter(it -> job.type().endsMembers() && !it.rank().at().isAfter(horizon))
            .map(it -> new Truncate(it.rank().at(), it.rank().order(), loadId, it.file()))
            .toList(),
        context.timelines() == null ? null : new Coverage.Held(loadId, tally.due));
  }

  private Instant oldestBearing() {
    if (job.source(Input.Kind.TIMELINES) != null) {
      return stored.firstDue().orElse(FirstSeen.NOT_YET);
    }
    if (debuts.patches() || debuts.rules().sequenced()) {
      return FirstSeen.EARLIEST;
    }
    Instant first = firstEffect();
    for (Debut debut : debuts.latecomers()) {
      first = ObjectUtils.min(first, debut.before());
    }
    Instant start = debuts.grain().start(debuts.grain().tick(first));
    // An event of any age may say that a member is missing from a snapshot.
    boolean needsMarks =
        debuts.rules().ignoresAbsence()
            && (!snapshots.isEmpty() || stored.hasSnapshotAfter(start.minusNanos(1)));
    return needsMarks ? FirstSeen.EARLIEST : start;
  }

  /** What a version said that ended before this time does not bear on the load, as a rule. */
  Instant reach() {
    if (job.source(Input.Kind.TIMELINES) != null || needsEveryMember) {
      return FirstSeen.EARLIEST;
    }
    return debuts.rules().earliestEffect(firstEffect());
  }

  /** The earliest time at which a row of the load may hold, or that it may be judged by. */
  private Instant firstEffect() {
    boolean hasChanges = snapshots.size() < source.extracts().size();
    if ((hasChanges && order.spansLoads()) || (hasOwnTimes() && !job.scope().isEmpty())) {
      return FirstSeen.EARLIEST;
    }
    return hasOwnTimes() ? previousSnapshot(earliest, 0) : earliest;
  }

  private boolean hasOwnTimes() {
    return job.snapshots() != null && job.snapshots().effectiveAt() != null;
  }

  /** By snapshot, the time after which a row's own time can be news. */
  List<Instant> newOwnTimes() {
    return snapshots.stream()
        .filter(any -> hasOwnTimes())
        .map(
            it ->
                ids(it)
                    .mapToObj(scope -> previousSnapshot(it.asOf(), scope))
                    .min(Comparator.naturalOrder())
                    .orElse(it.asOf()))
        .toList();
  }

  private Instant previousSnapshot(Instant time, long scope) {
    return Stream.concat(stored.snapshots().stream(), snapshots.stream())
        .filter(it -> it.asOf().isBefore(time) && it.covers(scope))
        .map(LoadedSnapshot::asOf)
        .max(Comparator.naturalOrder())
        .orElse(FirstSeen.EARLIEST);
  }

  private static LongStream ids(LoadedSnapshot snapshot) {
    return snapshot.scopes() == null ? LongStream.of(0) : LongStream.of(snapshot.scopes().ids());
  }

  private boolean reachesUnflagged() {
    boolean scoped = !snapshots.isEmpty() && !job.scope().isEmpty();
    return stored.needsEveryMember()
        || !truncates.isEmpty()
        || debuts.concernsEveryMember()
        // A late snapshot may come between a loaded row's own time and its as-of.
        || (hasOwnTimes() && snapshots.stream().anyMatch(this::isLate))
        // An old version's untracked value may be the row's, while a patch has put another in the
        // newest.
        || (debuts.patches() && debuts.rules().roles().contains(Role.UNTRACKED) && precedesEvents())
        // A member may have left the scope by a patch later that day.
        || (scoped && debuts.patches() && debuts.grain().days())
        // Its scope may be stored in a spelling that has another hash.
        || (scoped
            && source.shape().loose().keySet().stream()
                .anyMatch(ColumnNames.setOf(job.scope())::contains));
  }

  private boolean precedesEvents() {
    return !snapshots.isEmpty() && stored.eventsSince().apply(snapshots.get(0).asOf()).isPresent();
  }

  private boolean isLate(LoadedSnapshot snapshot) {
    return stored.snapshots().stream()
        .anyMatch(it -> !it.asOf().isBefore(snapshot.asOf()) && ids(snapshot).anyMatch(it::covers));
  }
}
