package dev.varve.internal.plan.member;

import dev.varve.internal.history.Effect;
import dev.varve.internal.history.History;
import dev.varve.internal.history.Listings;
import dev.varve.internal.history.Observation;
import dev.varve.internal.history.Revision;
import dev.varve.internal.history.Scoping;
import dev.varve.internal.history.Sweep;
import dev.varve.internal.history.Values;
import dev.varve.internal.history.Version;
import dev.varve.internal.plan.member.PlannerInput.Event;
import dev.varve.internal.plan.member.PlannerInput.StoredRow;
import dev.varve.internal.schema.EventColumns.Kind;
import dev.varve.internal.schema.EventOrder;
import dev.varve.internal.schema.Footprint;
import dev.varve.internal.schema.Scopes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one member's rows through its {@link History} or a {@link TimelinePlanner}, and puts out
 * what is to be written.
 */
public final class MemberPlanner {

  private final @Nullable Values key;
  private final PlanContext context;
  private final MemberTally tally;
  private final MemberOutput output;
  private final List<SourceRow> rows = new ArrayList<>();
  private final StoredHistory stored = new StoredHistory();
  private final MemberEvents events;
  private final Rejections rejections;

  /** The key is null for a lone row that has none: a bad one, or a truncate. */
  public MemberPlanner(
      @Nullable Values key, PlanContext context, Tally tally, MemberOutput output) {
    this.key = key;
    this.context = context;
    this.tally = new MemberTally(key, context, tally);
    this.output = output;
    this.events = new MemberEvents(key, context, output);
    this.rejections = new Rejections(key, context, events.erasure, this.tally, output);
  }

  public void add(SourceRow row) {
    rows.add(row.rank() == null ? row : row.with(context.order().ranked(row.rank(), row.file())));
    tally.of(row.extract()).rows += row.isOtherReading() ? 0 : 1;
  }

  public void add(StoredRow row) {
    stored.add(row);
  }

  public void add(Event event) {
    events.add(event);
  }

  /** Call this once, when all of the member's rows have been added. */
  public void plan() {
    events.settle();
    List<Version> versions = stored.versions(context.rules().grain());
    if (context.adopted()) {
      rows.replaceAll(new StoredSpellings(context, versions)::restore);
    }
    if (!context.extracts().isEmpty() && Version.anyOverlap(versions)) {
      tally.of(0).note(Fault.BROKEN_HISTORY, tally::name);
    } else if (context.timelines() == null) {
      observe(versions);
    } else {
      write(
          new TimelinePlanner(context, context.timelines(), events, rejections, tally)
              .plan(rows, versions));
    }
  }

  private void observe(List<Version> versions) {
    Scoping scoping = key == null ? Scoping.NONE : context.scope().of(key);
    Screening screening =
        Screening.of(rows, context, key == null ? null : mayBeIn(scoping, versions));
    rejections.reject(screening);
    screening.unobserved().forEach(this::noteUnobserved);
    if (key == null || context.extracts().isEmpty()) {
      return;
    }
    List<SourceRow> seen = screening.observations();
    if (stored.awaitsListing(versions)) {
      seen = seen.stream().dropWhile(SourceRow::implied).toList();
      if (seen.isEmpty()) {
        return;
      }
    }
    Listings listings =
        context.rules().ignoresAbsence() ? events.past.keepToListings(versions, scoping) : null;
    History history = new History(context.debuts(), versions, events.past, scoping);
    screening.repeats().forEach(tally::repeated);
    Sweep sweep = apply(seen, history);
    long firstTick = sweep.firstTick();
    tally.all().lacksValues |=
        versions.stream().anyMatch(it -> it.end() >= firstTick && stored.asRead(it).outline());
    List<Revision> revisions = history.rows();
    write(revisions);
    if (listings != null) {
      listings
          .newMarks(sweep, revisions)
          .forEach((asOf, found) -> events.record(found ? Kind.FOUND : Kind.MISSING, asOf));
    }
    history.filledInAt(revisions).ifPresent(at -> events.record(Kind.FILLED_IN, at));
    if (history.moved(revisions)) {
      tally.moved();
      events.record(
          Kind.MOVED,
          seen.isEmpty()
              ? context
                  .rules()
                  .grain()
                  .start(versions.stream().mapToLong(Version::start).min().orElseThrow())
              : Screening.rank(seen.get(0)).at());
    }
  }

  /** Spares a member that only snapshots have seen its absence from all the other scopes. */
  private Predicate<Scopes> mayBeIn(Scoping scoping, List<Version> versions) {
    if (scoping.equals(Scoping.NONE) || context.debuts().patches() || !events.changes.isEmpty()) {
      return any -> true;
    }
    long[] held =
        Stream.concat(versions.stream().map(Version::values), rows.stream().map(SourceRow::values))
            .filter(Objects::nonNull)
            .mapToLong(scoping.id())
            .toArray();
    return scopes -> Arrays.stream(held).anyMatch(scopes::contains);
  }

  private void noteUnobserved(int extract) {
    tally.of(extract).unobserved += stored.hasCurrent() ? 1 : 0;
    events.recordQuarantine(extract);
  }

  /** Applies the rows that are at odds neither with earlier loads nor with the job. */
  private Sweep apply(List<SourceRow> seen, History history) {
    Precedents precedents =
        new Precedents(context, history.hindsight(), events.changes, events.erasure);
    List<SourceRow> kept = precedents.sift(seen, this::leaveOut);
    List<Observation> observations = observations(kept, precedents);
    Sweep sweep = history.sweep(observations);
    while (!sweep.doubts().isEmpty()) {
      kept = withoutDoubts(kept, sweep.doubts());
      observations = observations(kept, precedents);
      sweep = history.sweep(observations);
    }
    Map<Integer, Effect> effects = history.apply(sweep);
    boolean quiet = effects.values().stream().noneMatch(Effect::alters);
    for (int i = 0; i < kept.size(); i++) {
      SourceRow row = kept.get(i);
      Effect effect = Objects.requireNonNullElseGet(effects.get(i), Effect::new);
      tally.applied(row, effect);
      if (needsEvent(row) && !(quiet && precedents.isReadAgain(row))) {
        events.record(observations.get(i), effect.alters(), row.file());
      }
    }
    events.record(sweep);
    if (sweep.guessed()) {
      tally.of(0).note(Fault.FORGOTTEN, tally::name);
    }
    return sweep;
  }

  private List<Observation> observations(List<SourceRow> kept, Precedents precedents) {
    List<Observation> observations = new ArrayList<>(kept.size());
    for (SourceRow row : kept) {
      observations.add(
          new Observation(
              Screening.rank(row),
              events.erasure.blank(row.values()),
              row.leftOut(),
              context.scopes(row.extract()),
              row.ownTime(),
              precedents.corrects(row)));
    }
    return observations;
  }

  private void leaveOut(SourceRow row, Precedents.Ruling ruling) {
    rejections.leaveOut(row, ruling);
    if (row.isSnapshot()) {
      noteUnobserved(row.extract());
    }
  }

  private List<SourceRow> withoutDoubts(List<SourceRow> all, Map<Integer, Integer> doubts) {
    doubts.forEach(
        (row, column) -> {
          rejections.doubt(all.get(row), column);
          if (all.get(row).isSnapshot()) {
            noteUnobserved(all.get(row).extract());
          }
        });
    return IntStream.range(0, all.size())
        .filter(i -> !doubts.containsKey(i))
        .mapToObj(all::get)
        .toList();
  }

  /** The ledger has the snapshots and truncates. Some types of dimension pass over deletes. */
  private boolean needsEvent(SourceRow row) {
    boolean inLedger =
        row.isSnapshot() || (row.implied() && !EventOrder.isPutOff(Screening.rank(row).order()));
    return !inLedger && (row.values() != null || context.rules().endsMembers());
  }

  private void write(List<Revision> revisions) {
    revisions.forEach(revision -> write(Objects.requireNonNull(key), revision));
    tally.finish();
  }

  private void write(Values member, Revision revision) {
    Version before = revision.before();
    Version after = revision.after();
    tally.revised(before != null && stored.isCounted(before), after != null && after.current());
    if (before == null && after != null) {
      output.insert(member, after);
    } else if (before != null && after == null) {
      replace(before);
      output.remove(member, before);
    } else if (before != null
        && after != null
        && (!before.storedAs(after)
            || stored.needsHash(before, after, context.timelines() != null))) {
      replace(before);
      output.update(member, before.id(), after);
    }
  }

  private void replace(Version row) {
    StoredRow read = stored.asRead(row);
    Tally all = tally.all();
    all.footprint = all.footprint.plus(Footprint.of(row.id(), read.version().end(), read.bytes()));
    all.lacksValues |= read.outline();
  }
}
