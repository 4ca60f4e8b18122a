package dev.varve.internal.diff;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.TestSpark;
import dev.varve.Varve;
import dev.varve.internal.load.PrivateSession;
import dev.varve.internal.table.Dimension;
import dev.varve.job.Job;
import dev.varve.job.JobFile;
import dev.varve.model.DiffReport;
import dev.varve.model.DiffReport.Kind;
import dev.varve.model.LoadOptions;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables that exist only as queries, so that nothing is committed. */
class DiffTest {
  private static final String ALWAYS = "date'2024-01-01' valid_from, date(null) valid_to";

  private static DiffTable table(String name, String settings, String layout, String query) {
    String yaml = "{key: id, target: {path: %s}, layout: {current_flag: null, %s}, %s}";
    Job job = JobFile.parse(name, yaml.formatted(name, layout, settings), "/nowhere");
    return PrivateSession.run(
        SPARK, job, "test", spark -> new DiffTable(new Dimension(job, 0, spark.sql(query))));
  }

  /** Each row is a key, a value, a start and an end. */
  private static DiffTable history(String name, String settings, String layout, String rows) {
    String query =
        "SELECT id, v, timestamp(s) valid_from, timestamp(e) valid_to FROM VALUES %s t(id, v, s, e)";
    return table(name, settings, layout, query.formatted(rows));
  }

  private static List<String> lines(DiffReport report) {
    return report.differences().collectAsList().stream().map(it -> it.mkString(" ")).toList();
  }

  @Test
  void damageShowsEvenWhereDaysWouldHideIt() {
    DiffTable sound =
        history(
            "new", "", "", "('doubled', 1, '2024-01-01', null), ('fine', 1, '2024-01-01', null)");
    DiffTable damaged =
        history(
            "old",
            "",
            "",
            """
            ('doubled', 1, '2024-01-01', null), ('doubled', 1, '2024-01-01', null),
            ('fine', 1, '2024-01-01 02:13:07', null), ('fine', 2, '2024-01-03', '2024-01-03'),
            ('inverted', 1, '2024-01-02', '2024-01-01'), ('startless', 1, null, null),
            ('within', 1, '2024-01-01 01:00', '2024-01-01 03:00'),
            ('within', 2, '2024-01-01 02:00', '2024-01-01 04:00')""");
    DiffReport report = Diff.against(sound, damaged, true);
    assertThat(lines(report))
        .containsExactly(
            "doubled damaged 2024-01-01 null null {\"v\":1} null",
            "inverted damaged 2024-01-02 2024-01-01 null {\"v\":1} null",
            "startless damaged null null null {\"v\":1} null",
            "within damaged 2024-01-01 2024-01-01 null {\"v\":2} null");
    assertThat(report.members()).isEqualTo(5);
  }

  @Test
  @Tag("ci")
  void valuesAreComparedAcrossTypes() {
    DiffTable ours =
        table(
            "new",
            "",
            "",
            """
            SELECT id, 12.50 price, '12.0' size, double('NaN') ratio, map('a', 1, 'b', 2) tags,
              named_struct('x', 1, 'y', id) at, 9007199254740993L big, if(id = 1, '', null) note,
              X'FF' bytes, 1 mine, 1 theirs_ignored, %s FROM range(1, 3)"""
                .formatted(ALWAYS));
    DiffTable theirs =
        table(
            "old",
            "columns: {theirs_ignored: ignore}",
            "",
            """
            SELECT decimal(id) ID, 012.5000 PRICE, 12 size, double('NaN') ratio,
              map('b', 2L, 'a', 1L) tags, named_struct('Y', 1, 'x', 1) at,
              string(9007199254740991L + id * 2) big, string(null) note, X'FF' bytes, %s
            FROM range(1, 3)"""
                .formatted(ALWAYS));
    DiffReport report = Diff.against(ours, theirs, true);
    assertThat(lines(report))
        .containsExactly(
            "1 changed 2024-01-01 null note null ",
            "2 changed 2024-01-01 null at {\"x\":1,\"y\":1} {\"x\":1,\"y\":2}",
            "2 changed 2024-01-01 null big 9007199254740995 9007199254740993");
    assertThat(report.unmatchedColumns()).containsExactly("mine");
    assertThat(report.notes())
        .contains("size is string in new and int in old, and is compared as string.");
  }

  @Test
  @Tag("ci")
  void aLostFirstStartAgreesWithAnyWithinItsVersion() {
    DiffTable ours =
        history("new", "", "", "(1, 1, '2024-01-05', null), (2, 1, '2024-03-01', null)");
    DiffTable theirs =
        history(
            "old",
            "",
            "first_start: 1900-01-01",
            "(1, 1, '1900-01-01', null), (2, 0, '1900-01-01', '2024-02-01'), (2, 1, '2024-03-01', null)");
    assertThat(Diff.between(theirs, Instant.EPOCH, Instant.EPOCH).notes())
        .singleElement()
        .asString()
        .endsWith("do not show as new.");
    assertThat(lines(Diff.against(ours, theirs, false)))
        .containsExactly("2 missing 1900-01-01T00:00:00Z 2024-02-01T00:00:00Z null {\"v\":0} null");
  }

  @Test
  @Tag("ci")
  void aTableWithoutVersionsIsComparedAsItIsNow() {
    DiffTable ours =
        history(
            "new",
            "",
            "",
            "(1, 1, '2024-01-01', '2024-02-01'), (1, 2, '2024-02-01', null), (2, 1, '2024-01-01', '2024-02-01')");
    DiffTable undated =
        table(
            "old",
            "unknown_member: true",
            "",
            "VALUES (-1, 0, 0), (0, 1, 2), (1, 2, 1) t(surrogate_key, id, v)");
    assertThat(lines(Diff.against(ours, undated, false)))
        .containsExactly("2 missing null null null {\"v\":1} null");
    assertThatThrownBy(() -> Diff.between(undated, Instant.EPOCH, Instant.EPOCH))
        .hasMessageContaining("has no column valid_from");
  }

  @Test
  @Tag("ci")
  void twoTimesCountTrueStartsAndDamageAtThoseTimesOnly() {
    DiffTable table =
        table(
            "t",
            "columns: {mail: 1}",
            "time: date, first_start: 1900-01-01",
            """
            SELECT id, v, 'm' mail, date(s) valid_from, date(e) valid_to, date(true_start) _start
            FROM VALUES (1, 1, '1900-01-01', null, '2024-01-15'),
              (2, 1, '2024-01-01', null, null), (2, 2, '2024-01-20', null, null),
              (3, 1, '2024-01-01', null, null), (3, 2, '2024-01-20', '2024-01-21', null)
              t(id, v, s, e, true_start)""");
    DiffReport report =
        Diff.between(
            table, Instant.parse("2024-01-10T00:00:00Z"), Instant.parse("2024-02-01T00:00:00Z"));
    assertThat(report.byKind()).containsExactly(entry(Kind.NEW, 1L), entry(Kind.DAMAGED, 1L));
    assertThat(report.notes()).singleElement().asString().endsWith("do not show: mail.");
  }

  @Test
  @Tag("ci")
  void tablesOfKeysAloneAndLongHistories() {
    String days =
        "SELECT 1 id, date_from_unix_date(int(id)) valid_from, date_from_unix_date(int(id) + %d) valid_to FROM range(0, 50000, %<d)";
    DiffTable daily = table("new", "", "time: date", days.formatted(1));
    DiffTable rare = table("old", "", "time: date", days.formatted(7));
    assertThat(lines(Diff.against(daily, rare, false)))
        .containsExactly("1 missing 2106-11-24 2106-11-25 null {} null");
  }

  @Test
  @Tag("ci")
  void eachTableIsReadInItsOwnZone() {
    String local =
        "SELECT 1 id, %s born, %s seen, timestamp_ntz'2024-01-01 %s' valid_from, date(null) valid_to";
    DiffTable london =
        table(
            "new",
            "timezone: Europe/London",
            "",
            local.formatted("date'2020-01-01'", "timestamp'2020-01-01 05:00'", "20:00"));
    DiffTable lima =
        table(
            "old",
            "timezone: America/Lima",
            "",
            local.formatted("timestamp_ntz'2020-01-01 00:00'", "date'2020-01-01'", "15:00"));
    DiffTable tokyo = table("old", "timezone: Asia/Tokyo", "time: date", "SELECT 1 id, " + ALWAYS);
    assertThat(lines(Diff.against(london, lima, false))).isEmpty();
    assertThat(lines(Diff.against(london, tokyo, false)))
        .containsExactly("1 missing 2024-01-01 2024-01-02 null {} null");
  }

  @Test
  @Tag("ci")
  void theSameChangesUnderTwoLayoutsAgree() {
    String yaml =
        "{key: id, target: {path: t}, changes: {effective_at: at, delete_when: v = 0}, %s}";
    Function<String, Varve> loaded =
        settings -> {
          Varve varve =
              Varve.of(
                  SPARK,
                  JobFile.parse("t", yaml.formatted(settings), TestSpark.scratch().toString()));
          varve.loadChanges(
              SPARK.sql(
"""
SELECT id, v, date'2024-01-01' + day at
FROM VALUES (1, 1, 0), (1, 0, 2), (1, 1, 4), (1, 2, 5), (2, 1, 3), (2, 0, 4) t(id, v, day)"""),
              LoadOptions.DEFAULT);
          return varve;
        };
    Varve other =
        loaded.apply(
            "type: 6, deletes: mark, unknown_member: true, layout: {end: inclusive, first_start: 1900-01-01, open_end: 9999-12-31, version: n}");
    DiffReport report = loaded.apply("type: 2").diff(other.job(), false);
    assertThat(report.same()).as("%s %s", lines(report), report.notes()).isTrue();
    assertThat(report.members()).isEqualTo(2);
  }
}
