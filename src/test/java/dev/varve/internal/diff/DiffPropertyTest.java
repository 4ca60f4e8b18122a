package dev.varve.internal.diff;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.TestSpark;
import dev.varve.cli.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Random histories in two Delta tables that share no convention, against a model that is each
 * member's state on each day. A state is the digits of two columns, or empty for an absent member.
 */
@Tag("ci")
class DiffPropertyTest {
  private static final int MEMBERS = 400;

  /** The last day stands for all later ones. */
  private static final int DAYS = 10;

  /** The clocks of Auckland change within these days, and its nights are another day in UTC. */
  private static final LocalDate FIRST = LocalDate.of(2024, 4, 3);

  private static final Random RANDOM = new Random(7);
  private static final Path FOLDER = TestSpark.scratch();
  private static final String[][] OURS = new String[MEMBERS][DAYS];
  private static final String[][] THEIRS = new String[MEMBERS][DAYS];

  private record Stretch(int id, String state, int from, int to) {
    int digit(int column) {
      return state.isEmpty() ? 9 : state.charAt(column) - '0';
    }
  }

  @BeforeAll
  static void writeTables() throws IOException {
    for (int id = 0; id < MEMBERS; id++) {
      for (int day = 0; day < DAYS; day++) {
        OURS[id][day] = day == 0 || RANDOM.nextInt(3) == 0 ? anyState() : OURS[id][day - 1];
        boolean stays =
            day > 0 && RANDOM.nextBoolean() && !THEIRS[id][day - 1].equals(OURS[id][day - 1]);
        THEIRS[id][day] =
            stays ? THEIRS[id][day - 1] : RANDOM.nextInt(12) == 0 ? anyState() : OURS[id][day];
      }
    }
    write(
        "ours",
        "deletes: mark, layout: {time: date, end: inclusive, open_end: 2999-12-31, current_flag: null}",
        "id int, a int, b int, valid_from date, valid_to date, is_deleted boolean",
        stretches(OURS).stream().map(DiffPropertyTest::byDate).toList());
    write(
        "theirs",
        "layout: {valid_from: since, valid_to: until, current_flag: null}",
        "ID bigint, B string, A bigint, since timestamp_ntz, until timestamp_ntz",
        stretches(THEIRS).stream()
            .filter(it -> !it.state().isEmpty())
            .map(DiffPropertyTest::byRunTime)
            .toList());
  }

  private static String anyState() {
    return List.of("", "11", "12", "21", "22").get(RANDOM.nextInt(5));
  }

  /** Equal days are now and then left in stretches of their own. */
  private static List<Stretch> stretches(String[][] states) {
    List<Stretch> all = new ArrayList<>();
    for (int id = 0; id < MEMBERS; id++) {
      for (int from = 0, to = 1; to <= DAYS; to++) {
        if (to == DAYS || !states[id][to].equals(states[id][from]) || RANDOM.nextInt(4) == 0) {
          all.add(new Stretch(id, states[id][from], from, to));
          from = to;
        }
      }
    }
    return all;
  }

  private static Row byDate(Stretch it) {
    LocalDate last = it.to() == DAYS ? LocalDate.of(2999, 12, 31) : FIRST.plusDays(it.to() - 1);
    return RowFactory.create(
        it.id(), it.digit(0), it.digit(1), FIRST.plusDays(it.from()), last, it.state().isEmpty());
  }

  /** Some days' versions start at midnight, and so end those before on the day before. */
  private static Row byRunTime(Stretch it) {
    LocalDateTime end = it.to() == DAYS ? null : run(it.to()).minusSeconds(1);
    return RowFactory.create(
        (long) it.id(), it.digit(1) + "", (long) it.digit(0), run(it.from()), end);
  }

  private static LocalDateTime run(int day) {
    return day % 3 == 2 ? FIRST.plusDays(day).atStartOfDay() : FIRST.plusDays(day).atTime(4, 13, 7);
  }

  private static void write(String name, String settings, String columns, List<Row> rows)
      throws IOException {
    SPARK
        .createDataFrame(rows, StructType.fromDDL(columns))
        .write()
        .format("delta")
        .save(FOLDER.resolve(name).toString());
    Files.writeString(
        job(name),
        "{key: id, target: {path: %s}, timezone: Pacific/Auckland, %s}".formatted(name, settings));
  }

  private static Path job(String name) {
    return FOLDER.resolve(name + ".yaml");
  }

  /** What the model has to say of one member in two states. */
  private static List<String> model(String was, String is, String onlyOld, String onlyNew) {
    if (was.isEmpty() != is.isEmpty()) {
      return List.of(is.isEmpty() ? onlyOld : onlyNew);
    }
    return IntStream.range(0, was.length())
        .filter(i -> was.charAt(i) != is.charAt(i))
        .mapToObj(i -> "%s %s %s".formatted("ab".charAt(i), was.charAt(i), is.charAt(i)))
        .toList();
  }

  private static String said(JsonNode line) {
    return line.get("diff_column").isNull()
        ? line.get("diff_kind").asText()
        : String.join(
            " ",
            line.get("diff_column").asText(),
            line.get("diff_old").asText(),
            line.get("diff_new").asText());
  }

  private static int day(JsonNode date) {
    return date.isNull()
        ? DAYS
        : LocalDate.parse(date.asText()).getDayOfYear() - FIRST.getDayOfYear();
  }

  @Test
  void twoTablesDifferOnTheDaysOnWhichTheModelsDo() {
    List<String> expected = new ArrayList<>();
    for (int id = 0; id < MEMBERS; id++) {
      for (int day = 0; day < DAYS; day++) {
        for (String what : model(THEIRS[id][day], OURS[id][day], "missing", "extra")) {
          expected.add(id + " " + day + " " + what);
        }
      }
    }
    List<String> found = new ArrayList<>();
    for (JsonNode line :
        varve("diff", job("ours"), "--against", job("theirs"), "--format", "json")
            .expect(3)
            .json()) {
      for (int day = day(line.get("diff_from")); day < day(line.get("diff_to")); day++) {
        found.add(line.get("id") + " " + day + " " + said(line));
      }
    }
    assertThat(found).hasSizeGreaterThan(MEMBERS).containsExactlyInAnyOrderElementsOf(expected);

    long differing = expected.stream().map(it -> it.split(" ", 2)[0]).distinct().count();
    long inB =
        expected.stream()
            .filter(it -> it.contains(" b "))
            .map(it -> it.split(" ", 2)[0])
            .distinct()
            .count();
    Ran table = varve("diff", job("theirs"), "--against", job("ours")).expect(3);
    assertThat(table.out())
        .startsWith("theirs against ours: differences in " + differing + " of")
        .containsPattern("\nB +" + inB + "\n");
    assertThat(table.err()).contains("by the day, in Pacific/Auckland");
  }

  @Test
  void twoTimesDifferAsTheModelsDays() {
    List<String> expected = new ArrayList<>();
    for (int id = 0; id < MEMBERS; id++) {
      for (String what : model(THEIRS[id][1], THEIRS[id][6], "closed", "new")) {
        expected.add(id + " " + what);
      }
    }
    // The first time lies between a version's written end and the next one's start.
    Ran ran =
        varve(
            "diff",
            job("theirs"),
            "--from",
            run(2).minusNanos(1000),
            "--to",
            run(6),
            "--format",
            "json");
    assertThat(ran.expect(0).json())
        .map(it -> it.get("ID") + " " + said(it).toLowerCase(Locale.ROOT))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aTableAgreesWithItself() {
    assertThat(varve("diff", job("theirs"), "--against", job("theirs")).expect(0).out())
        .contains("no difference in");
    assertThat(varve("diff", job("ours"), "--from", FIRST).expect(2).err()).contains("--to TIME");
  }
}
