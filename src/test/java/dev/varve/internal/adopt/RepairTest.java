package dev.varve.internal.adopt;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.Varve;
import dev.varve.cli.Ran;
import dev.varve.internal.audit.Audit;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.Dimension;
import dev.varve.model.AdoptOptions;
import dev.varve.model.AdoptReport.Status;
import dev.varve.model.AuditReport;
import dev.varve.model.RefusedException;
import dev.varve.model.Repairs.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RepairTest {

  private static final AdoptOptions REPAIR = AdoptOptions.DEFAULT.withRepair(true);

  /** Rows of a surrogate key, a member, a colour, two days and a flag. */
  private static String select(String rows) {
    return """
        SELECT k surrogate_key, id, colour, timestamp(date'2023-12-31' + a) valid_from,
          timestamp(date'2023-12-31' + int(z)) valid_to, f is_current
        FROM VALUES %s t(k, id, colour, a, z, f)"""
        .formatted(rows);
  }

  private static Foreign table(String settings, String rows) {
    Foreign tool = new Foreign(Bed.of(settings));
    tool.sql("CREATE TABLE $dim USING delta PARTITIONED BY (is_current) AS " + select(rows));
    return tool;
  }

  private static Dimension inMemory(String settings, String query) {
    return new Dimension(Bed.of(settings).varve().job(), 0, SPARK.sql(query));
  }

  private static String text(Dataset<Row> rows) {
    return String.join(" ", rows.collectAsList().stream().map(it -> it.mkString(",")).toList());
  }

  @Test
  void eachKindOfDamageIsMendedAndSetsNoHabit() {
    Dimension table =
        inMemory(
            "",
            select(
                """
                (1, 'overlap', 'red', 1, 5, false), (2, 'overlap', 'blue', 3, null, true),
                (3, 'open', 'red', 1, null, true), (4, 'open', 'blue', 3, null, true),
                (5, 'doubled', 'red', 1, null, true), (6, 'doubled', 'red', 1, null, true),
                (7, 'backward', 'red', 5, 3, false),
                (8, 'typo', 'red', 1, 90000, false), (9, 'typo', 'blue', 2, null, true),
                (10, 'inside', 'red', 1, null, true), (11, 'inside', 'blue', 3, 4, false),
                (-2, 'open', 'reserved', 2, null, false)"""));
    new LayoutCheck(table).refuseMisreading();

    try (LoadCache cache = new LoadCache(SPARK)) {
      AuditReport audit = Audit.of(table.job(), table.rows());
      Repair repair = Repair.plan(table, table.shape(Set.of()), audit, cache);

      assertThat(
              text(
                  repair
                      .mended()
                      .rows()
                      .orderBy("surrogate_key")
                      .selectExpr(
                          "surrogate_key", "day(valid_from)", "day(valid_to)", "is_current")))
          .isEqualTo(
              """
              -2,2,null,false 1,1,3,false 2,3,null,true 3,1,3,false 4,3,null,true 5,1,1,false \
              6,1,null,true 7,5,5,false 8,1,2,false 9,2,null,true 10,1,3,false 11,3,4,false""");
      assertThat(repair.report().counts())
          .containsExactly(
              entry(Kind.BACKWARD, 1L),
              entry(Kind.SAME_START, 1L),
              entry(Kind.OVERLAP, 4L),
              entry(Kind.FLAG, 3L));
      assertThat(repair.warnings()).singleElement().asString().contains("1 current member");
    }
  }

  @Test
  @Tag("ci")
  void halfOfASmallTableIsNotWithdrawnForOtherValues() {
    Dimension table =
        inMemory(
            "",
            select(
                """
                (1, 'A', 'red', 1, null, true), (2, 'A', 'blue', 1, null, true),
                (3, 'B', 'red', 1, null, true), (4, 'B', 'blue', 1, null, true)"""));

    try (LoadCache cache = new LoadCache(SPARK)) {
      AuditReport audit = Audit.of(table.job(), table.rows());
      Repair repair = Repair.plan(table, table.shape(Set.of()), audit, cache);

      assertThatThrownBy(() -> repair.requireSmallShareOf(audit.rows()))
          .hasMessageContaining("2 of the 4 rows");
    }
  }

  @Test
  void damageDoesNotHideThatTheJobMisreadsTheTable() {
    Dimension table =
        inMemory(
            "layout: {time: date}",
            """
            SELECT id, date'2024-01-01' + a valid_from, date'2024-01-01' + z valid_to, f is_current
            FROM VALUES ('A', 0, 1, 'N'), ('A', 0, 1, 'N'), ('A', 2, null, 'Y'), ('B', 0, null, 'Y'),
              ('B', 1, null, 'Y'), ('C', 0, null, 'N'), ('D', 0, null, 'Y') t(id, a, z, f)""");

    assertThatThrownBy(() -> new LayoutCheck(table).refuseMisreading())
        .hasMessageContainingAll("`end: inclusive`", "values: [Y, N]");
  }

  @Test
  @Tag("ci")
  void theCommandListsEveryRowBeforeItCommits() throws IOException {
    Foreign tool =
        table(
            "",
            "(1, '=A1', 'red', 1, null, true), (2, '=A1', 'blue', 3, null, true), (3, 'B', 'red', 1, null, true)");
    Path job = tool.bed().write("dim.yaml", "key: id / target: {path: dim}");
    Path offenders = tool.bed().folder().resolve("offenders.json");
    Path mended = tool.bed().folder().resolve("mended.csv");

    assertThat(varve("adopt", job).expect(3).err()).contains("`adopt --repair --dry-run`");
    varve("audit", job, "--out", offenders).expect(3);
    assertThat(new Ran(0, Files.readString(offenders), "").fields("surrogate_key", "_rules"))
        .containsExactly("1 one_current", "2 one_current no_overlap");
    varve("audit", job, job, "--out", mended).expect(2);
    varve("adopt", job, "--out", mended).expect(2);
    varve("adopt", job, "--repair", "--out", offenders).expect(2);
    varve("adopt", job, "--repair", "--out", offenders.resolve("under-a-file.csv")).expect(2);
    assertThat(varve("adopt", job, "--repair", "--dry-run").expect(0).out())
        .contains("Would mend 1 row", "1 ended where the next version starts", "overlap flag");
    assertThat(tool.version()).isZero();

    assertThat(varve("adopt", job, "--repair", "--out", mended).expect(0).out())
        .contains("is repaired and adopted: 3 rows, 2 members, 2 current");
    assertThat(Files.readAllLines(mended))
        .hasSize(2)
        .startsWith(
            "id,surrogate_key,_repairs,valid_from,old_valid_to,new_valid_to,old_is_current,new_is_current")
        .last()
        .asString()
        .matches("'=A1,1,overlap flag,2024-01-01.*,,2024-01-03.*,true,false");
    assertThat(tool.version()).isEqualTo(1);
    assertThat(varve("adopt", job, "--repair").expect(0).out()).contains("No row needs mending.");
  }

  @Test
  @Tag("ci")
  void twoRowsWithOneSurrogateKeyAreRefused() {
    Foreign tool = table("", "(1, 'A', 'red', 1, null, true), (1, 'A', 'red', 1, null, true)");

    assertThatThrownBy(() -> tool.bed().varve().adopt(REPAIR))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("cannot be repaired", "surrogate keys are unique");
    assertThatThrownBy(() -> tool.bed().with("layout: {surrogate_key: sk}").varve().adopt(REPAIR))
        .hasMessageContaining("surrogate_key looks like a surrogate key");
    assertThat(tool.version()).isZero();
  }

  @Test
  @Tag("ci")
  void tooNarrowAKeyNeedsForceButDoubledRowsDoNot() {
    String rows =
        IntStream.range(0, 24)
            .mapToObj(i -> "(%d, 'M%d', 'red', 1, null, true)".formatted(i + 1, i / 2))
            .collect(Collectors.joining(","));
    Bed bed = table("", rows).bed();

    assertThat(bed.varve().adopt(REPAIR.withDryRun(true)).audit().current()).isEqualTo(12);
    Varve narrow = bed.with("key: [colour]").varve();
    assertThatThrownBy(() -> narrow.adopt(REPAIR))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("23 of the 24 rows", "`key`", "AdoptOptions.force");
  }

  @Test
  @Tag("ci")
  void aRowThatIsWrittenMeanwhileIsMendedToo() {
    Foreign tool = table("", "(1, 'A', 'red', 1, null, true), (2, 'A', 'blue', 3, null, true)");
    List<Long> listed = new ArrayList<>();

    tool.bed()
        .varve()
        .adopt(
            REPAIR.withBeforeCommit(
                listing -> {
                  listed.add(listing.count());
                  if (listed.size() == 1) {
                    tool.sql("INSERT INTO $dim " + select("(3, 'A', 'green', 5, null, true)"));
                  }
                }));

    assertThat(listed).containsExactly(1L, 2L);
    assertThat(tool.bed().histories()).containsEntry("A", "red[1,3) blue[3,5) green[5,)");
  }

  @Test
  @Tag("ci")
  void varvesOwnTableIsMendedForItsLoadsAndJoins() throws IOException {
    String settings = "layout: {first_start: 1900-01-01}";
    Bed bed = Bed.of(settings);
    bed.write("dim.yaml", "key: id / target: {path: dim} / " + settings);
    Bed joined =
        bed.with(
            "target: {path: joined}\njoined: {base: dim.yaml, with: [{job: dim.yaml, columns: {colour: again}}]}");
    bed.snapshot(4, "A:red B:red");
    joined.varve().load();
    // Each copy brings the hash and the load id of its original.
    new Foreign(bed)
        .sql(
            """
            INSERT INTO $dim SELECT surrogate_key + 10, id, 'blue',
              if(id = 'A', timestamp'2024-01-06', timestamp'2024-01-02'), null, true, null, _hash, _load_id
            FROM $dim""");

    assertThat(bed.varve().adopt(REPAIR).status()).isEqualTo(Status.REPAIRED);
    joined.varve().load();

    assertThat(joined.histories())
        .containsExactly(entry("A", "red[1900,6) blue[6,)"), entry("B", "red[1900,2) blue[2,)"));
    assertThatThrownBy(bed.varve()::undo).hasMessageContaining("a repair");
    bed.snapshot(8, "A:red B:blue");
    assertThat(bed.histories("surrogate_key || colour").toString())
        .matches(
            "\\{A=.red\\[1900,6\\) 1.blue\\[6,8\\) 13red\\[8,\\), B=.red\\[1900,2\\) 1.blue\\[2,\\)}");
    bed.varve().undo();
    assertThat(bed.histories()).isEqualTo(joined.histories());
  }
}
