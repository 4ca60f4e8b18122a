package dev.varve.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.TestSpark;
import dev.varve.replay.Arrivals.Batch;
import dev.varve.replay.Arrivals.Change;
import dev.varve.replay.Arrivals.Extract;
import dev.varve.replay.Arrivals.State;
import dev.varve.replay.Replay.Seen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Whole loads, from files to Delta, against a full replay: 1,200 member histories, over mixed roles
 * and layouts and through each way of comparing. {@code -Djqwik.tries.default} runs more.
 */
class DeltaPropertyTest {

  private static final int MEMBERS = 300;

  private static final Map<String, Long> WHOLE = Map.of();
  private static final Map<String, Long> BROADCAST = Map.of("wholeRows", 0L);
  private static final Map<String, Long> SHUFFLE = Map.of("wholeRows", 0L, "broadcastMembers", 0L);

  /** Rankings that each break one rule. A check that cannot tell them from the true one is none. */
  private static final List<Comparator<Seen>> BROKEN =
      List.of(
          Comparator.comparing(Seen::at)
              .thenComparing(it -> !it.snapshot())
              .thenComparing(Replay.RANKING),
          Comparator.comparing(Seen::at).thenComparing(Seen::snapshot).thenComparing(Seen::load),
          Comparator.comparing(Seen::at)
              .thenComparing(Seen::snapshot)
              .thenComparing(Seen::order)
              .thenComparing(it -> -it.load()));

  @Property(seed = "1", shrinking = ShrinkingMode.OFF)
  void timestampsWithGaps(@ForAll long seed) throws IOException {
    Setup setup = new Setup(true, "close", false, false, false);
    Map<Long, Line> table = loadAll(setup, BROADCAST, seed);

    for (Comparator<Seen> ranking : BROKEN) {
      Replay broken = new Replay(setup, batches(seed), ranking);
      assertThatThrownBy(() -> new Referee(MEMBERS).compare(table, broken))
          .isInstanceOf(AssertionError.class);
    }
  }

  @Property(seed = "2", shrinking = ShrinkingMode.OFF)
  void inclusiveDatesWithMarkersAndSentinels(@ForAll long seed) throws IOException {
    loadAll(new Setup(true, "mark", true, true, true), SHUFFLE, seed);
  }

  @Property(seed = "3", shrinking = ShrinkingMode.OFF)
  void inclusiveTimestampsWithSentinels(@ForAll long seed) throws IOException {
    loadAll(new Setup(true, "close", false, true, true), WHOLE, seed);
  }

  @Property(seed = "4", shrinking = ShrinkingMode.OFF)
  void oneRowPerMember(@ForAll long seed) throws IOException {
    loadAll(new Setup(false, "remove", true, false, false), BROADCAST, seed);
  }

  private static List<Batch> batches(long seed) {
    return Arrivals.random(seed, MEMBERS, 3);
  }

  private static Map<Long, Line> loadAll(Setup setup, Map<String, Long> comparison, long seed)
      throws IOException {
    SparkSession spark = TestSpark.SPARK.newSession();
    comparison.forEach((name, value) -> spark.conf().set("spark.varve.compare." + name, value));
    Bed bed = Bed.of(spark, TestSpark.scratch(), setup.yaml());
    List<Batch> batches = batches(seed);
    Referee referee = new Referee(MEMBERS);
    Map<Long, Line> table = Map.of();
    for (int load = 0; load < batches.size(); load++) {
      deliver(batches.get(load), load, bed.folder());
      assertThat(bed.varve().load()).hasSize(1);
      table = read(bed, setup);
      referee.check(table, new Replay(setup, batches.subList(0, load + 1), Replay.RANKING));
    }
    return table;
  }

  private static void deliver(Batch batch, int load, Path folder) throws IOException {
    for (Extract snapshot : batch.snapshots()) {
      List<String> lines = new ArrayList<>(List.of("id,colour,tier,email"));
      snapshot.members().forEach((member, state) -> lines.add(member + cells(state)));
      snapshot.doubled().forEach(member -> lines.add(member + ",rival,,"));
      String date = snapshot.asOf().toString().substring(0, 10);
      write(folder.resolve("snapshots/" + date + ".csv"), lines, load);
    }
    List<String> lines = new ArrayList<>(List.of("at,lsn,op,id,colour,tier,email"));
    for (Change change : batch.changes()) {
      String op = change.state() == null ? "D" : "U";
      lines.add(
          "%s,%d,%s,%d%s"
              .formatted(change.at(), change.order(), op, change.member(), cells(change.state())));
    }
    if (!batch.changes().isEmpty()) {
      write(folder.resolve("changes/" + load + ".csv"), lines, load);
    }
  }

  private static String cells(State state) {
    return state == null
        ? ",,,"
        : ",%s,%s,%s"
            .formatted(
                Objects.toString(state.colour(), ""),
                state.tier(),
                Objects.toString(state.email(), ""));
  }

  private static void write(Path file, List<String> lines, int load) throws IOException {
    Files.createDirectories(file.getParent());
    Files.setLastModifiedTime(Files.write(file, lines), FileTime.fromMillis(1_000L * (load + 1)));
  }

  private static Map<Long, Line> read(Bed bed, Setup setup) {
    Map<Long, Line> table = new HashMap<>();
    for (Row row :
        bed.select(
            "surrogate_key",
            "id",
            "timestamp(valid_from)",
            "timestamp(valid_to)",
            "colour",
            "tier",
            "email",
            setup.versioned() ? "current_tier" : "string(null)",
            "number",
            "began",
            setup.deletes().equals("mark") ? "is_deleted" : "false",
            "is_current")) {
      Instant end = row.getInstant(3);
      boolean open =
          Objects.equals(end, setup.sentinels() ? Instant.parse("9999-12-31T00:00:00Z") : null);
      assertThat(row.getBoolean(11)).as("the flag agrees with the end").isEqualTo(open);
      Line line =
          new Line(
              row.getInt(1),
              row.getInstant(2),
              open
                  ? null
                  : end.plus(
                      setup.inclusive() ? 1 : 0,
                      setup.dates() ? ChronoUnit.DAYS : ChronoUnit.MICROS),
              new State(row.getString(4), row.getString(5), row.getString(6)),
              row.getString(7),
              row.getAs(8),
              row.getString(9),
              row.getBoolean(10));
      assertThat(table.put(row.getLong(0), line)).as("surrogate keys are unique").isNull();
    }
    return table;
  }
}
