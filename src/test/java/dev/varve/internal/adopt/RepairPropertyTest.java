package dev.varve.internal.adopt;

import static dev.varve.TestSpark.SPARK;
import static java.util.Comparator.comparingInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.Varve;
import dev.varve.model.AdoptOptions;
import dev.varve.model.AuditReport;
import dev.varve.model.Repairs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sound tables, damaged at random, against a model of the rules of repair. */
@Tag("ci")
class RepairPropertyTest {

  private static final int MEMBERS = 300;
  private static final int OPEN = 1000;
  private static final int DAYS = 20;
  private static final AdoptOptions REPAIR = AdoptOptions.DEFAULT.withRepair(true).withForce(true);

  /** A kind of table: its job, and SQL over {@link Line}s for its own columns. */
  enum Style {
    PLAIN("layout: {}", true, "timestamp(a)", "timestamp(z)", "flag is_current"),
    ETL(
        """
        type: 6
        layout: {time: date, end: inclusive, open_end: 9999-12-31, version: n, operation: op,
          current_flag: {name: is_current, values: [Y, N]}}""",
        true,
        "a",
        "coalesce(z - 1, date'9999-12-31')",
        "if(flag, 'Y', 'N') is_current",
        "n",
        "op",
        "newest current_colour"),
    KEYLESS(
        "layout: {end: inclusive, current_flag: null}",
        false,
        "timestamp(a)",
        "timestamp(z) - INTERVAL 1 MICROSECOND");

    private final String settings;
    private final boolean keyed;
    private final String columns;

    Style(String settings, boolean keyed, String from, String to, String... others) {
      this.settings = settings + "\ncolumns: {tag: ignore}";
      this.keyed = keyed;
      this.columns =
          "%s id, colour, sk tag, %s valid_from, %s valid_to %s"
              .formatted(
                  keyed ? "sk surrogate_key," : "",
                  from,
                  to,
                  Stream.of(others).map(it -> ", " + it).collect(Collectors.joining()));
    }

    Dataset<Row> rows(List<Line> lines) {
      Bed.rows(
              "sk int, id string, colour string, since int, until int, flag boolean, n int, op string, newest string",
              lines.stream().map(Line::cells).toArray(Object[][]::new))
          .selectExpr(
              "*",
              "date'2024-01-01' + since AS a",
              "date'2024-01-01' + nullif(until, " + OPEN + ") AS z")
          .createOrReplaceTempView("repair_lines");
      return SPARK.sql("SELECT " + columns + " FROM repair_lines");
    }
  }

  /** A row, in days and with an exclusive end. */
  private static final class Line {
    final int sk;
    final String id;
    final String colour;
    int start;
    int end;
    boolean flag;
    @Nullable Integer number;
    String operation = "insert";
    String newest = "";

    Line(int sk, String id, String colour, int start, int end) {
      this.sk = sk;
      this.id = id;
      this.colour = colour;
      this.start = start;
      this.end = end;
    }

    @SuppressWarnings("NullAway")
    Object[] cells() {
      return Bed.row(sk, id, colour, start, end, flag, number, operation, newest);
    }
  }

  @ParameterizedTest
  @EnumSource(Style.class)
  void aDamagedTableIsRefusedOrMendedAsTheModelSays(Style style) {
    Random random = new Random(style.name().hashCode());
    List<List<Line>> members = new ArrayList<>();
    Set<String> damaged = new HashSet<>();
    for (int i = 0; i < MEMBERS; i++) {
      List<Line> lines = sound("M" + i, i * 100, random);
      while (random.nextInt(5) < 2) {
        damage(lines, style, random);
        damaged.add("M" + i);
      }
      members.add(lines);
    }
    List<Line> all = members.stream().flatMap(List::stream).toList();
    Foreign tool = new Foreign(Bed.of(style.settings));
    Varve varve = tool.bed().varve();
    Dataset<Row> stored = style.rows(all);
    Set<Row> before = new HashSet<>(stored.collectAsList());

    Line fatal = all.get(random.nextInt(all.size()));
    Dataset<Row> hopeless = style.rows(List.of(fatal));
    if (style != Style.PLAIN) {
      String lost = style.keyed ? "valid_from" : "id";
      hopeless =
          hopeless.withColumn(lost, functions.when(functions.lit(false), functions.col(lost)));
    }
    stored.union(hopeless).write().format("delta").save(tool.table().toString());
    assertThatThrownBy(() -> varve.adopt(REPAIR)).hasMessageContaining("cannot be repaired");
    assertThat(tool.version()).isZero();

    stored.write().format("delta").mode("overwrite").save(tool.table().toString());
    Repairs repairs = Objects.requireNonNull(varve.adopt(REPAIR).repairs());

    members.forEach(lines -> mend(lines, style));
    List<Row> expected = style.rows(all).collectAsList();
    Dataset<Row> table = varve.table().selectExpr(stored.columns());
    assertThat(table.collectAsList()).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(varve.audit().violations()).isEmpty();
    List<Integer> altered =
        expected.stream()
            .filter(it -> !before.contains(it))
            .map(it -> it.<Integer>getAs("tag"))
            .toList();
    List<Row> listed =
        repairs
            .listing()
            .join(varve.table().select("surrogate_key", "tag"), "surrogate_key")
            .collectAsList();
    assertThat(listed.stream().map(it -> it.<Integer>getAs("tag")))
        .hasSizeGreaterThan(MEMBERS / 5)
        .containsExactlyInAnyOrderElementsOf(altered);
    assertThat(listed.stream().map(it -> it.<String>getAs("id"))).isSubsetOf(damaged);

    List<Line> current = all.stream().filter(it -> it.end == OPEN).toList();
    String snapshot =
        current.stream()
            .map(it -> it.id + ":" + (it.sk % 2 == 0 ? it.colour : "new"))
            .collect(Collectors.joining(" "));
    long changed = current.stream().filter(it -> it.sk % 2 != 0).count();
    assertThat(tool.bed().snapshot(DAYS * 3, snapshot).counts())
        .extracting("changed", "unchanged", "added", "closed")
        .containsExactly(changed, current.size() - changed, 0L, 0L);
    assertThat(varve.audit())
        .matches(AuditReport::sound)
        .extracting("rows")
        .isEqualTo(all.size() + changed);
  }

  private static List<Line> sound(String id, int lastKey, Random random) {
    List<Line> lines = new ArrayList<>();
    int start = random.nextInt(3);
    for (int left = random.nextInt(4); left >= 0; left--) {
      int end = left == 0 && random.nextInt(4) > 0 ? OPEN : start + 1 + random.nextInt(3);
      lines.add(new Line(lastKey + 50 + lines.size(), id, "c" + random.nextInt(3), start, end));
      start = end + (random.nextInt(6) == 0 ? 2 : 0);
    }
    follow(lines);
    return lines;
  }

  private static void damage(List<Line> lines, Style style, Random random) {
    Line line = lines.get(random.nextInt(lines.size()));
    switch (random.nextInt(8)) {
      case 0 -> line.end = OPEN;
      case 1 -> line.end = random.nextInt(DAYS);
      case 2 -> line.start = random.nextInt(DAYS);
      case 3 -> line.flag = !line.flag;
      case 4 -> line.number = random.nextInt(4);
      case 5 -> line.newest = "stale";
      default -> {
        int sk = lines.get(0).sk + (random.nextBoolean() ? 1 : -1) * (lines.size() + 1);
        int end = random.nextBoolean() ? line.end : random.nextInt(DAYS);
        lines.add(new Line(sk, line.id, "c" + random.nextInt(3), line.start, end));
      }
    }
    // Without surrogate keys, a hash decides between rows with the same times.
    if (!style.keyed) {
      Set<List<Integer>> times = new HashSet<>();
      lines.removeIf(it -> !times.add(List.of(it.start, it.end)));
    }
  }

  /** The rules, one after the other. */
  private static void mend(List<Line> lines, Style style) {
    lines.stream().filter(it -> it.end < it.start).forEach(RepairPropertyTest::withdraw);
    Comparator<Line> rank = comparingInt(it -> style.keyed ? it.sk : it.end);
    for (List<Line> rivals :
        live(lines).stream().collect(Collectors.groupingBy(it -> it.start)).values()) {
      Line stays = Collections.max(rivals, rank);
      rivals.stream().filter(it -> !it.equals(stays)).forEach(RepairPropertyTest::withdraw);
    }
    List<Line> live = live(lines);
    for (int i = 1; i < live.size(); i++) {
      live.get(i - 1).end = Math.min(live.get(i - 1).end, live.get(i).start);
    }
    follow(lines);
  }

  private static void withdraw(Line line) {
    line.end = line.start;
    line.number = null;
  }

  private static void follow(List<Line> lines) {
    lines.forEach(it -> it.flag = it.end == OPEN);
    List<Line> live = live(lines);
    for (int i = 0; i < live.size(); i++) {
      Line line = live.get(i);
      line.number = i + 1;
      line.operation = i > 0 && live.get(i - 1).end == line.start ? "update" : "insert";
      line.newest = live.get(live.size() - 1).colour;
    }
  }

  private static List<Line> live(List<Line> lines) {
    return lines.stream()
        .filter(it -> it.start < it.end)
        .sorted(comparingInt(it -> it.start))
        .toList();
  }
}
