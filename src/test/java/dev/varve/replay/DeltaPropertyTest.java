package dev.varve.replay;

import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.TestSpark;
import dev.varve.Way;
import dev.varve.model.LookupOptions;
import dev.varve.replay.Arrivals.Batch;
import dev.varve.replay.Arrivals.Change;
import dev.varve.replay.Arrivals.Erasure;
import dev.varve.replay.Arrivals.Extract;
import dev.varve.replay.Arrivals.Facts;
import dev.varve.replay.Arrivals.Step;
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
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Whole loads, from files to Delta, against a full replay: 1,200 member histories, over mixed roles
 * and layouts and through each way of comparing, and in CI 900 more with facts and erasures between
 * the loads. {@code -Djqwik.tries.default} runs more.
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

  @Tag("ci")
  @Property(seed = "5", shrinking = ShrinkingMode.OFF)
  void placeholdersAndErasuresWithGaps(@ForAll long seed) throws IOException {
    inProduction(new Setup(true, "close", false, false, false), Way.BROADCAST, seed);
  }

  @Tag("ci")
  @Property(seed = "6", shrinking = ShrinkingMode.OFF)
  void placeholdersAndErasuresWithMarkersAndSentinels(@ForAll long seed) throws IOException {
    inProduction(new Setup(true, "mark", true, true, true), Way.JOIN, seed);
  }

  @Tag("ci")
  @Property(seed = "7", shrinking = ShrinkingMode.OFF)
  void placeholdersAndErasuresWithOneRowPerMember(@ForAll long seed) throws IOException {
    inProduction(new Setup(false, "remove", false, false, false), Way.WHOLE, seed);
  }

  private static List<Step> batches(long seed) {
    return Arrivals.loads(seed, MEMBERS, 3);
  }

  private static Map<Long, Line> loadAll(Setup setup, Map<String, Long> comparison, long seed)
      throws IOException {
    SparkSession spark = TestSpark.SPARK.newSession();
    comparison.forEach((name, value) -> spark.conf().set("spark.varve.compare." + name, value));
    return check(Bed.of(spark, TestSpark.scratch(), setup.yaml()), setup, batches(seed));
  }

  private static void inProduction(Setup setup, Way way, long seed) throws IOException {
    check(way.bed(setup.yaml()), setup, Arrivals.withFactsAndErasures(seed, MEMBERS, 3));
  }

  private static Map<Long, Line> check(Bed bed, Setup setup, List<Step> steps) throws IOException {
    Referee referee = new Referee(MEMBERS);
    Map<Long, Line> table = Map.of();
    for (int step = 0; step < steps.size(); step++) {
      if (steps.get(step) instanceof Batch batch) {
        deliver(batch, step, bed.folder());
        assertThat(bed.varve().load()).hasSize(1);
      } else if (steps.get(step) instanceof Facts facts) {
        bed.varve().lookup(rows(facts), LookupOptions.at("at").withInfer(true));
      } else if (steps.get(step) instanceof Erasure erasure) {
        bed.varve().erase(Map.of("id", String.valueOf(erasure.member())), erasure.columns());
      }
      table = read(bed, setup);
      referee.check(table, new Replay(setup, steps.subList(0, step + 1), Replay.RANKING));
    }
    return table;
  }

  private static Dataset<Row> rows(Facts facts) {
    return TestSpark.SPARK
        .createDataset(List.copyOf(facts.members()), Encoders.INT())
        .toDF("id")
        .withColumn("at", lit(Bed.day(1)));
  }

  private static void deliver(Batch batch, int load, Path folder) throws IOException {
    String columns = String.join(",", State.COLUMNS);
    for (Extract snapshot : batch.snapshots()) {
      List<String> lines = new ArrayList<>(List.of("id," + columns));
      snapshot.members().forEach((member, state) -> lines.add(member + cells(state)));
      snapshot.doubled().forEach(member -> lines.add(member + cells(State.RIVAL)));
      String date = snapshot.asOf().toString().substring(0, 10);
      write(folder.resolve("snapshots/" + date + ".csv"), lines, load);
    }
    List<String> lines = new ArrayList<>(List.of("at,lsn,op,id," + columns));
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
    return Objects.requireNonNullElse(state, State.BLANK).cells().stream()
        .map(cell -> "," + Objects.toString(cell, ""))
        .collect(Collectors.joining());
  }

  private static void write(Path file, List<String> lines, int load) throws IOException {
    Files.createDirectories(file.getParent());
    Files.setLastModifiedTime(Files.write(file, lines), FileTime.fromMillis(1_000L * (load + 1)));
  }

  private static Map<Long, Line> read(Bed bed, Setup setup) {
    Map<Long, Line> table = new HashMap<>();
    for (Row row :
        bed.select("*", "timestamp(valid_from) AS start", "timestamp(valid_to) AS end")) {
      Instant end = time(row, "end");
      boolean open =
          Objects.equals(end, setup.sentinels() ? Instant.parse("9999-12-31T00:00:00Z") : null);
      assertThat(row.<Boolean>getAs("is_current"))
          .as("the flag agrees with the end")
          .isEqualTo(open);
      Line line =
          new Line(
              row.getAs("id"),
              time(row, "start"),
              open
                  ? null
                  : end.plus(
                      setup.inclusive() ? 1 : 0,
                      setup.dates() ? ChronoUnit.DAYS : ChronoUnit.MICROS),
              State.of(State.COLUMNS.stream().map(name -> text(row, name)).toList()),
              text(row, "current_tier"),
              text(row, "previous_branch"),
              row.getAs("number"),
              text(row, "began"),
              Boolean.parseBoolean(text(row, "is_deleted")),
              Boolean.parseBoolean(text(row, "is_inferred")));
      assertThat(table.put(row.getAs("surrogate_key"), line))
          .as("surrogate keys are unique")
          .isNull();
    }
    return table;
  }

  private static Instant time(Row row, String column) {
    return row.getInstant(row.fieldIndex(column));
  }

  /** Null also where the table lacks the column, as it does until something needs it. */
  private static String text(Row row, String column) {
    return row.schema().getFieldIndex(column).isEmpty()
        ? null
        : Objects.toString(row.get(row.fieldIndex(column)), null);
  }
}
