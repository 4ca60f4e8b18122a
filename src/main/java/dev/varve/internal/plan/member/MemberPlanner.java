package dev.varve.internal.plan.member;

import dev.varve.internal.history.Effect;
import dev.varve.internal.history.History;
import dev.varve.internal.history.Observation;
import dev.varve.internal.history.Outcome;
import dev.varve.internal.history.Past;
import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Revision;
import dev.varve.internal.history.Values;
import dev.varve.internal.history.Version;
import dev.varve.internal.plan.member.PlannerInput.Event;
import dev.varve.internal.plan.member.PlannerInput.Sighting;
import dev.varve.internal.plan.member.PlannerInput.StoredRow;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.LoadedSnapshot;
import dev.varve.internal.schema.RejectColumns;
import dev.varve.job.Role;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Takes one member's rows through its {@link History}, and puts out what is to be written. */
public final class MemberPlanner {

  private final @Nullable Values key;
  private final int partition;
  private final PlanContext brief;
  private final Tally tally;
  private final Consumer<InternalRow> output;

  private final List<Sighting> sightings = new ArrayList<>();
  private final StoredHistory stored = new StoredHistory();
  private final Set<Long> staleHashes = new HashSet<>();
  private final Erasure erasure = new Erasure();
  private final Past past;
  private final Precedents precedents;
  private boolean alteredByChange;

  /** The key is null for a lone bad row that has none. */
  public MemberPlanner(
      @Nullable Values key,
      int partition,
      PlanContext brief,
      Tally tally,
      Consumer<InternalRow> output) {
    this.key = key;
    this.partition = partition;
    this.brief = brief;
    this.tally = tally;
    this.output = output;
    this.past = new Past(brief.rules().grain(), brief.snapshots(), brief.debutTicks());
    this.precedents = new Precedents(brief, past, erasure);
  }

  public void add(Sighting row) {
    sightings.add(brief.order().ranked(row));
    tallyOf(row).rows += row.isOtherReading() ? 0 : 1;
  }

  public void add(StoredRow row) {
    stored.add(row.version(), row.inherited());
    precedents.add(row.version());
    if (row.staleHash()) {
      staleHashes.add(row.version().id());
    }
  }

  public void add(Event event) {
    switch (event.kind()) {
      case UPSERT, DELETE -> {
        past.addChange(new Rank(event.at(), false, event.detail()));
        precedents.add(event);
      }
      case QUARANTINED -> past.addQuarantine(new LoadedSnapshot(event.at(), event.loadId()));
      case ERASED -> erasure.add(event.detail(), brief);
      case FILLED_IN -> past.addFilling(event.at());
      case MOVED -> {}
    }
  }

  public void plan() {
    Screening screening = Screening.of(sightings, brief.extracts(), brief.horizon());
    setAside(screening);
    if (key == null || brief.extracts().isEmpty()) {
      return;
    }
    List<Version> versions = stored.versions(brief.rules().grain());
    List<Sighting> seen = screening.observations();
    if (stored.awaitsListing(versions)) {
      seen = seen.stream().dropWhile(MemberPlanner::isAbsence).toList();
      if (seen.isEmpty()) {
        return;
      }
    }
    History history = new History(brief.rules(), versions, past);
    if (!history.sound()) {
      tally.extracts.get(0).note(Fault.BROKEN_HISTORY, this::name);
      return;
    }
    List<Sighting> observations = precedents.sift(seen, this::leaveOut);
    for (Sighting row : screening.repeats()) {
      tallyOf(row).repeats++;
      countUnchanged(row);
    }
    BitSet superseded = superseded(observations);
    for (int i = 0; i < observations.size(); i++) {
      Sighting row = observations.get(i);
      record(row);
      if (superseded.get(i)) {
        countUnchanged(row);
      } else {
        observe(row, history);
      }
    }
    tally.alteredByChanges += alteredByChange ? 1 : 0;
    List<Revision> rows = history.rows();
    rows.forEach(this::write);
    history
        .filledInAt(rows)
        .ifPresent(at -> emit(EventColumns.Kind.FILLED_IN, at, List.of(), null));
    if (history.moved(rows)) {
      tally.moved++;
      emit(EventColumns.Kind.MOVED, Screening.rank(observations.get(0)).at(), List.of(), null);
    }
  }

  /** Those for which a later one of the same tick counts instead. */
  private BitSet superseded(List<Sighting> observations) {
    BitSet superseded = new BitSet();
    for (int i = observations.size() - 2; i >= 0; i--) {
      Sighting next = observations.get(i + 1);
      boolean counts = next.values() != null || brief.rules().endsMembers();
      superseded.set(
          i, tick(next) == tick(observations.get(i)) && (counts || superseded.get(i + 1)));
    }
    return superseded;
  }

  private void setAside(Screening screening) {
    for (Sighting row : screening.bad()) {
      String problem = String.valueOf(row.problem());
      tallyOf(row).note(Fault.BAD_ROW, () -> erasure.any() ? name() : problem);
      reject(row, problem);
    }
    for (Sighting row : screening.future()) {
      tallyOf(row).note(Fault.FUTURE, () -> where(row));
      reject(row, where(row) + " is further in the future than guards.max_days_ahead allows");
    }
    Rank noted = null;
    for (Sighting row : screening.rivals()) {
      Rank rank = Screening.rank(row);
      if (noted == null || noted.compareTo(rank) != 0) {
        tallyOf(row).note(Fault.DUPLICATE, () -> where(row));
        noted = rank;
      }
      reject(row, "another row for " + name() + " has the same time and order, and other values");
    }
    for (int extract : screening.unobserved()) {
      tally.extracts.get(extract).unobserved += stored.hasCurrent() ? 1 : 0;
      emit(EventColumns.Kind.QUARANTINED, brief.extracts().get(extract).asOf(), List.of(), null);
    }
  }

  private void leaveOut(Sighting row, Precedents.Ruling ruling) {
    switch (ruling) {
      case OUTDATED -> countUnchanged(row);
      case SAME_TIME -> {
        tallyOf(row).note(Fault.SAME_TIME, () -> where(row));
        reject(
            row,
            where(row)
                + " contradicts a loaded change of the same time and order; see changes.same_time");
      }
      case LOWER_ORDER -> {
        tallyOf(row).note(Fault.LOWER_ORDER, () -> where(row));
        reject(
            row,
            where(row)
                + " is not above the order last loaded; see changes.sequence and changes.order_restarts");
      }
    }
  }

  private void reject(Sighting row, String reason) {
    tallyOf(row).rejected++;
    String source = row.file() != null ? row.file() : brief.extracts().get(row.extract()).name();
    output.accept(
        erasure.any()
            ? PlannerOutput.reject(key, source, RejectColumns.ERASED, null, null)
            : PlannerOutput.reject(key, source, reason, row.raw(), row.values()));
  }

  /** Notes that an observation was made, whether or not it changes anything. */
  private void record(Sighting row) {
    Rank rank = Screening.rank(row);
    if (row.values() != null) {
      tallyOf(row).givesValuesAt(rank.at());
    }
    if (!rank.snapshot() && (row.values() != null || brief.rules().endsMembers())) {
      emit(
          row.values() == null ? EventColumns.Kind.DELETE : EventColumns.Kind.UPSERT,
          rank.at(),
          rank.order(),
          row.file());
    }
  }

  private void observe(Sighting row, History history) {
    Effect effect = new Effect();
    Outcome outcome =
        history.observe(new Observation(Screening.rank(row), erasure.blank(row.values())), effect);
    ExtractTally extract = tallyOf(row);
    extract.count(outcome, 1);
    if (outcome == Outcome.STILL_ABSENT) {
      countUnchanged(row);
    } else if (outcome == Outcome.CLOSED) {
      extract.note(Fault.CLOSED, this::name);
      alteredByChange |= !row.isSnapshot();
    } else if (outcome == Outcome.CHANGED || outcome == Outcome.OVERWRITTEN) {
      extract.note(Fault.CHANGED, this::name);
      alteredByChange |= !row.isSnapshot();
      effect.changed().stream().forEach(column -> tally.changesByColumn[column]++);
    }
    for (int column : effect.held().stream().toArray()) {
      if (brief.rules().roles().get(column) == Role.FIXED) {
        extract.note(Fault.FIXED_CHANGED, () -> where(row) + ", column " + brief.attribute(column));
      }
    }
    if (brief.isStatic()) {
      noteDifference(outcome, effect, extract);
    }
  }

  private void noteDifference(Outcome outcome, Effect effect, ExtractTally extract) {
    if (outcome == Outcome.ADDED || outcome == Outcome.MISSING) {
      extract.note(
          Fault.STATIC_CHANGED, () -> name() + (outcome == Outcome.ADDED ? " is new" : " is gone"));
    } else if (!effect.held().isEmpty()) {
      String column = brief.attribute(effect.held().nextSetBit(0));
      extract.note(Fault.STATIC_CHANGED, () -> name() + " has another " + column);
    }
  }

  private void write(Revision revision) {
    Version before = revision.before();
    Version after = revision.after();
    tally.gained += (after != null && after.current() ? 1 : 0);
    tally.gained -= (before != null && before.current() && !stored.isReserved(before) ? 1 : 0);
    if (before == null && after != null) {
      output.accept(
          PlannerOutput.version(key, ChangeSet.INSERT, ++tally.inserts, partition, after));
    } else if (before != null && after == null) {
      tally.removes++;
      output.accept(PlannerOutput.version(key, ChangeSet.REMOVE, before.id(), null, before));
    } else if (before != null && after != null && (!before.storedAs(after) || needsHash(after))) {
      tally.updates++;
      output.accept(PlannerOutput.version(key, ChangeSet.UPDATE, before.id(), null, after));
    }
  }

  private boolean needsHash(Version row) {
    return staleHashes.contains(row.id())
        && row.current()
        && (row.fullyObserved() || stored.isReserved(row)); // which so becomes a member's row
  }

  private void emit(
      EventColumns.Kind kind, Instant at, List<@Nullable String> detail, @Nullable String file) {
    if (key != null) {
      tally.event(at);
      output.accept(PlannerOutput.event(key, kind, at, detail, file));
    }
  }

  private static boolean isAbsence(Sighting row) {
    return row.values() == null && row.isSnapshot();
  }

  /** Counts a row that does nothing. An absence from a snapshot is no row. */
  private void countUnchanged(Sighting row) {
    if (!isAbsence(row)) {
      tallyOf(row).count(Outcome.UNCHANGED, 1);
    }
  }

  private long tick(Sighting row) {
    return brief.rules().grain().tick(Screening.rank(row).at());
  }

  private ExtractTally tallyOf(Sighting row) {
    return tally.extracts.get(row.extract());
  }

  private String where(Sighting row) {
    Rank rank = Screening.rank(row);
    return name()
        + (rank.snapshot() ? "" : " at " + rank.at())
        + (row.file() == null ? "" : " in " + row.file());
  }

  private String name() {
    StringJoiner name = new StringJoiner(", ");
    StructField[] columns = brief.shape().key().fields();
    for (int i = 0; key != null && i < columns.length; i++) {
      name.add(columns[i].name() + "=" + Cells.text(key.get(i), columns[i].dataType()));
    }
    return name.toString();
  }
}
