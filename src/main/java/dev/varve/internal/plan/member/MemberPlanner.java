package dev.varve.internal.plan.member;

import dev.varve.internal.history.Effect;
import dev.varve.internal.history.History;
import dev.varve.internal.history.Observation;
import dev.varve.internal.history.Past;
import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Revision;
import dev.varve.internal.history.Values;
import dev.varve.internal.history.Version;
import dev.varve.internal.plan.member.PlannerInput.Event;
import dev.varve.internal.plan.member.PlannerInput.SourceRow;
import dev.varve.internal.plan.member.PlannerInput.StoredRow;
import dev.varve.internal.schema.EventColumns.Kind;
import dev.varve.internal.schema.LoadedSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes one member's rows through its {@link History}, and puts out what is to be written. */
public final class MemberPlanner {

  private final @Nullable Values key;
  private final PlanContext context;
  private final MemberTally tally;
  private final MemberOutput output;

  private final List<SourceRow> rows = new ArrayList<>();
  private final StoredHistory stored = new StoredHistory();
  private final Erasure erasure = new Erasure();
  private final Past past;
  private final Precedents precedents;

  /** The key is null for a lone bad row that has none. */
  public MemberPlanner(
      @Nullable Values key, PlanContext context, Tally tally, MemberOutput output) {
    this.key = key;
    this.context = context;
    this.tally = new MemberTally(key, context, tally);
    this.output = output;
    this.past = new Past(context.rules().grain(), context.snapshots(), context.debutTicks());
    this.precedents = new Precedents(context, past, erasure);
  }

  public void add(SourceRow row) {
    rows.add(context.order().ranked(row));
    tally.of(row.extract()).rows += row.isOtherReading() ? 0 : 1;
  }

  public void add(StoredRow row) {
    stored.add(row);
    precedents.add(row.version());
  }

  public void add(Event event) {
    switch (event.kind()) {
      case UPSERT, DELETE -> {
        past.addChange(new Rank(event.at(), false, event.detail()));
        precedents.add(event);
      }
      case QUARANTINED -> past.addQuarantine(new LoadedSnapshot(event.at(), event.loadId()));
      case ERASED -> erasure.add(event.detail(), context);
      case FILLED_IN -> past.addFilling(event.at());
      case MOVED -> {}
    }
  }

  /** Call this once, when all of the member's rows have been added. */
  public void plan() {
    Rejections rejections = new Rejections(key, context, erasure, tally, output);
    Screening screening = Screening.of(rows, context.extracts(), context.horizon());
    rejections.reject(screening);
    screening.unobserved().forEach(this::noteUnobserved);
    if (key == null || context.extracts().isEmpty()) {
      return;
    }

    List<Version> versions = stored.versions(context.rules().grain());
    List<SourceRow> seen = screening.observations();
    if (stored.awaitsListing(versions)) {
      seen = seen.stream().dropWhile(SourceRow::isAbsence).toList();
      if (seen.isEmpty()) {
        return;
      }
    }
    History history = new History(context.rules(), versions, past);
    if (!history.sound()) {
      tally.of(0).note(Fault.BROKEN_HISTORY, tally::name);
      return;
    }

    List<SourceRow> observations = precedents.sift(seen, rejections::leaveOut);
    screening.repeats().forEach(tally::repeated);
    apply(observations, history);

    List<Revision> revisions = history.rows();
    for (Revision revision : revisions) {
      write(key, revision);
    }
    history.filledInAt(revisions).ifPresent(at -> emit(Kind.FILLED_IN, at, List.of(), null));
    if (history.moved(revisions)) {
      tally.moved();
      emit(Kind.MOVED, Screening.rank(observations.get(0)).at(), List.of(), null);
    }
  }

  /** A snapshot whose row for the member was set aside says nothing of it, now or later. */
  private void noteUnobserved(int extract) {
    tally.of(extract).unobserved += stored.hasCurrent() ? 1 : 0;
    emit(Kind.QUARANTINED, context.extracts().get(extract).asOf(), List.of(), null);
  }

  private void apply(List<SourceRow> observations, History history) {
    BitSet superseded = superseded(observations);
    for (int i = 0; i < observations.size(); i++) {
      SourceRow row = observations.get(i);
      record(row);
      if (superseded.get(i)) {
        tally.unchanged(row);
      } else {
        Effect effect = new Effect();
        Observation seen = new Observation(Screening.rank(row), erasure.blank(row.values()));
        tally.applied(row, history.observe(seen, effect), effect);
      }
    }
  }

  /** Those for which a later one of the same tick counts instead. */
  private BitSet superseded(List<SourceRow> observations) {
    BitSet superseded = new BitSet();
    for (int i = observations.size() - 2; i >= 0; i--) {
      SourceRow next = observations.get(i + 1);
      superseded.set(
          i, tick(next) == tick(observations.get(i)) && (counts(next) || superseded.get(i + 1)));
    }
    return superseded;
  }

  /** Notes that an observation was made, whether or not it changes anything. */
  private void record(SourceRow row) {
    Rank rank = Screening.rank(row);
    if (row.values() != null) {
      tally.of(row.extract()).givesValuesAt(rank.at());
    }
    if (!rank.snapshot() && counts(row)) {
      emit(row.values() == null ? Kind.DELETE : Kind.UPSERT, rank.at(), rank.order(), row.file());
    }
  }

  /** Some types of dimension pass over deletes and absences. */
  private boolean counts(SourceRow row) {
    return row.values() != null || context.rules().endsMembers();
  }

  private void write(Values member, Revision revision) {
    Version before = revision.before();
    Version after = revision.after();
    tally.revised(before != null && stored.isCounted(before), after != null && after.current());
    if (before == null && after != null) {
      output.insert(member, after);
    } else if (before != null && after == null) {
      output.remove(member, before);
    } else if (before != null
        && after != null
        && (!before.storedAs(after) || stored.needsHash(after))) {
      output.update(member, before.id(), after);
    }
  }

  private void emit(Kind kind, Instant at, List<@Nullable String> detail, @Nullable String file) {
    if (key != null) {
      output.event(key, new Event(kind, at, detail, context.loadId(), file));
    }
  }

  private long tick(SourceRow row) {
    return context.rules().grain().tick(Screening.rank(row).at());
  }
}
