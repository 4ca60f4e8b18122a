package dev.varve.internal.plan.member;

import dev.varve.internal.history.Attendance;
import dev.varve.internal.history.Change;
import dev.varve.internal.history.Observation;
import dev.varve.internal.history.Past;
import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Sweep;
import dev.varve.internal.history.Values;
import dev.varve.internal.plan.member.PlannerInput.Event;
import dev.varve.internal.schema.Coverage;
import dev.varve.internal.schema.EventColumns.Kind;
import dev.varve.internal.schema.EventOrder;
import dev.varve.internal.schema.LoadedSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's events: reads those of earlier loads into its {@link Past}, and puts out new ones.
 */
final class MemberEvents {

  /** In the detail of an own time: that the row holds from then. */
  private static final String COUNTS = "counts";

  final Past past;
  final Erasure erasure = new Erasure();

  /** The loaded changes, with the truncates. */
  final List<Event> changes = new ArrayList<>();

  /** What an earlier load of timelines has held. */
  @Nullable Hold held;

  private final @Nullable Values key;
  private final PlanContext context;
  private final MemberOutput output;

  /** Those of which the last load's word counts. */
  private final List<Event> revisable = new ArrayList<>();

  MemberEvents(@Nullable Values key, PlanContext context, MemberOutput output) {
    this.key = key;
    this.context = context;
    this.output = output;
    past = new Past(context.shared().snapshots(), context.debuts());
  }

  void add(Event event) {
    switch (event.kind()) {
      case UPSERT, DELETE -> {
        changes.add(event);
        past.add(
            new Change(
                new Rank(event.at(), false, event.detail()),
                event.kind() == Kind.DELETE,
                PlanContext.columns(event.unsent(), context.shape()),
                PlanContext.columns(event.leftOut(), context.shape()),
                event.loadId()));
      }
      case QUARANTINED -> past.addQuarantine(event.at(), event.loadId(), event.detail());
      case ERASED -> erasure.add(event, context);
      case FILLED_IN -> past.addFilling(event.at());
      case LISTED, CLOSED, PASSED, OWN_TIME, MISSING, FOUND -> revisable.add(event);
      case HELD -> held = Hold.of(event);
      case MOVED -> {}
    }
  }

  /** Call this once, when all have been added. */
  void settle() {
    context.shared().loadedTruncates().stream()
        .filter(it -> !wasStale(it))
        .toList()
        .forEach(it -> add(new Event(Kind.DELETE, it.at(), it.order(), it.loadId(), it.file())));
    revisable.sort(Comparator.comparingLong(Event::loadId));
    for (Event event : revisable) {
      if (event.kind() == Kind.OWN_TIME) {
        past.add(
            new Past.OwnTime(
                event.at(),
                EventOrder.time(event.detail().get(0)),
                event.detail().contains(COUNTS)));
      } else if (event.kind() == Kind.MISSING || event.kind() == Kind.FOUND) {
        past.addMark(event.at(), event.kind() == Kind.FOUND);
      } else {
        past.add(event.at(), Attendance.valueOf(event.kind().name()));
      }
    }
  }

  /**
   * A truncate without a time of its own has passed over a member that the log had taken further.
   */
  private boolean wasStale(Coverage.Truncate truncate) {
    Rank rank = new Rank(truncate.at(), false, truncate.order());
    return context.order().spansLoads()
        && changes.stream()
            .anyMatch(
                it ->
                    it.at().isBefore(rank.at())
                        && new Rank(rank.at(), false, it.detail()).compareTo(rank) > 0);
  }

  /** Notes that a snapshot of this load says nothing of the member, now or later. */
  void recordQuarantine(int extract) {
    LoadedSnapshot snapshot = context.shared().arriving().get(extract);
    put(new Event(Kind.QUARANTINED, snapshot.asOf(), snapshot.mark(), context.loadId(), null));
  }

  /** Notes that a change was made, unless it is on record and has altered nothing. */
  void record(Observation seen, boolean altered, @Nullable String file) {
    Change loaded = past.change(seen.rank());
    Change change = Change.of(seen, loaded, context.loadId());
    if (altered || loaded == null || !loaded.saysAsMuchAs(change)) {
      put(
          new Event(
              change.deletes() ? Kind.DELETE : Kind.UPSERT,
              seen.rank().at(),
              seen.rank().order(),
              context.names(change.unsent()),
              context.names(change.leftOut()),
              context.loadId(),
              file));
    }
  }

  /** Notes what the versions will not show of the snapshots. */
  void record(Sweep sweep) {
    sweep.attendance().forEach((asOf, it) -> record(Kind.valueOf(it.name()), asOf));
    for (Past.OwnTime time : sweep.ownTimes()) {
      List<@Nullable String> detail =
          Arrays.asList(EventOrder.number(time.at()), time.counts() ? COUNTS : null);
      put(new Event(Kind.OWN_TIME, time.asOf(), detail, context.loadId(), null));
    }
  }

  void record(Kind kind, Instant at) {
    put(new Event(kind, at, List.of(), context.loadId(), null));
  }

  void put(Event event) {
    if (key != null) {
      output.event(key, event);
    }
  }
}
