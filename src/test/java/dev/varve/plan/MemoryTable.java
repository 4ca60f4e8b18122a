package dev.varve.plan;

import dev.varve.job.Grain;
import dev.varve.job.Job;
import dev.varve.job.JobFile;
import dev.varve.model.ChangeSet;
import dev.varve.model.Events;
import dev.varve.model.Extract;
import dev.varve.model.Input;
import dev.varve.model.Shape;
import dev.varve.model.Snapshot;
import dev.varve.model.Versions;
import dev.varve.plan.Wire.Event;
import dev.varve.plan.Wire.Sighting;
import dev.varve.plan.Wire.StoredRow;
import dev.varve.plan.history.Past;
import dev.varve.plan.history.Rank;
import dev.varve.plan.history.Rules;
import dev.varve.plan.history.Values;
import dev.varve.plan.history.Version;
import dev.varve.replay.Arrivals;
import dev.varve.replay.Arrivals.Batch;
import dev.varve.replay.Arrivals.Change;
import dev.varve.replay.Arrivals.State;
import dev.varve.replay.Line;
import dev.varve.replay.Setup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** A dimension and its ledger in memory, loaded by the real per-member planner. */
final class MemoryTable {

  private static final Shape SHAPE =
      new Shape(
          new StructType().add("id", "int"),
          new StructType().add("colour", "string").add("tier", "string").add("email", "string"));

  private static final Map<Setup, Job> JOBS = new ConcurrentHashMap<>();

  private record Member(int id, Map<Long, Version> rows, List<Event> events) {}

  private final Rules rules;
  private final List<Member> members = new ArrayList<>();
  private final List<Snapshot> snapshots = new ArrayList<>();
  private long loadId;
  private long highestKey;

  MemoryTable(Setup setup, int size) {
    Job job = JOBS.computeIfAbsent(setup, it -> JobFile.parse("dim", it.yaml(), "/unused"));
    rules = Rules.of(job, List.of(SHAPE.attributes().fieldNames()));
    for (int id = 0; id < size; id++) {
      members.add(new Member(id, new HashMap<>(), new ArrayList<>()));
    }
  }

  void load(Batch batch) {
    loadId++;
    Brief brief = brief(batch);
    for (Member member : members) {
      List<InternalRow> output = new ArrayList<>();
      MemberPlanner planner =
          new MemberPlanner(Values.of(member.id()), 0, brief, brief.emptyTally(), output::add);
      sightings(batch, member.id()).forEach(planner::add);
      member.rows().values().forEach(row -> planner.add(new StoredRow(row, false, false)));
      member.events().forEach(planner::add);
      planner.plan();
      output.forEach(row -> write(row, member, brief));
    }
    batch.snapshots().forEach(snapshot -> snapshots.add(new Snapshot(snapshot.asOf(), loadId)));
  }

  private Brief brief(Batch batch) {
    List<Extract> extracts =
        Stream.concat(
                batch.snapshots().stream()
                    .map(it -> new Extract(Input.Kind.SNAPSHOT, "", it.asOf(), Set.of())),
                Stream.of(new Extract(Input.Kind.CHANGES, "", Instant.EPOCH, Set.of())))
            .toList();
    return new Brief(
        rules,
        SHAPE,
        Brief.companions(rules, SHAPE),
        extracts,
        Collections.nCopies(extracts.size(), List.of()),
        List.of(0L, 0L, 0L),
        Collections.nCopies(3, Long.MIN_VALUE),
        Past.byTick(rules.grain(), snapshots),
        Instant.MAX,
        false);
  }

  private static List<Sighting> sightings(Batch batch, int member) {
    List<Sighting> rows = new ArrayList<>();
    int extract = 0;
    for (Arrivals.Extract snapshot : batch.snapshots()) {
      Rank rank = Rank.ofSnapshot(snapshot.asOf());
      if (snapshot.members().containsKey(member)) {
        rows.add(sighting(extract, rank, snapshot.members().get(member)));
      }
      if (snapshot.doubled().contains(member)) {
        rows.add(sighting(extract, rank, new State("rival", null, null)));
      }
      extract++;
    }
    for (Change change : batch.changes()) {
      if (change.member() == member) {
        rows.add(
            sighting(
                extract,
                new Rank(change.at(), false, List.of("#" + change.order())),
                change.state()));
      }
    }
    return rows;
  }

  private static Sighting sighting(int extract, Rank rank, State state) {
    Values values =
        state == null
            ? null
            : Values.of(
                Stream.of(state.colour(), state.tier(), state.email())
                    .map(UTF8String::fromString)
                    .toArray());
    return new Sighting(extract, rank, values, null, null, null);
  }

  private void write(InternalRow planned, Member member, Brief brief) {
    InternalRow row = planned.getStruct(1, 12);
    InternalRow event = planned.getStruct(2, 3);
    if (event != null) {
      List<String> order = Arrays.stream(event.getArray(2).array()).map(String::valueOf).toList();
      Instant at = DateTimeUtils.microsToInstant(event.getLong(1));
      member.events().add(new Event(Events.Kind.valueOf(event.getString(0)), at, order, loadId));
    } else if (row != null && row.getString(0).equals(ChangeSet.REMOVE)) {
      member.rows().remove(row.getLong(1));
    } else if (row != null) {
      long id = row.getString(0).equals(ChangeSet.INSERT) ? ++highestKey : row.getLong(1);
      Version version =
          new Version(
              id,
              row.getLong(3),
              row.getLong(4),
              row.getLong(5),
              Cells.read(row.getStruct(6, 3), SHAPE.attributes()),
              Cells.read(row.getStruct(7, brief.companions().length()), brief.companions()),
              row.isNullAt(8) ? null : row.getInt(8),
              text(row.getUTF8String(9)),
              row.getBoolean(10),
              row.getBoolean(11));
      member.rows().put(id, version);
    }
  }

  Map<Long, Line> lines() {
    Map<Long, Line> lines = new HashMap<>();
    members.forEach(member -> member.rows().forEach((id, row) -> lines.put(id, line(member, row))));
    return lines;
  }

  private Line line(Member member, Version row) {
    Grain grain = rules.grain();
    Values values = row.values();
    return new Line(
        member.id(),
        grain.start(row.shownStart()),
        row.end() == Versions.OPEN ? null : grain.start(row.end()),
        new State(text(values.get(0)), text(values.get(1)), text(values.get(2))),
        rules.versioned() ? text(row.companions().get(0)) : null,
        row.number(),
        row.operation(),
        row.deleted());
  }

  private static String text(Object cell) {
    return Objects.toString(cell, null);
  }
}
