package dev.varve.internal.adopt;

import static dev.varve.Bed.row;
import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.Way;
import dev.varve.internal.table.VersionListing;
import dev.varve.job.Job;
import dev.varve.model.AuditReport;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.LookupOptions;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What another tool meant by its ends, and by its surrogate keys below 1. */
class InheritedRowsTest {

  private static final String ROWS =
      """
      SELECT bigint(k) surrogate_key, id, colour, timestamp(a) valid_from, timestamp(z) valid_to,
        z IS NULL AS is_current FROM VALUES %s t(k, id, colour, a, z)""";

  @ParameterizedTest(name = "{0}: [{1}, {2}] then {3} has at {4}: {5}")
  @CsvSource({
    "inclusive, 01 00:00:00, 01 23:59:59,        02 00:00:00,   01T23:59:59.5,    red",
    "exclusive, 01 00:00:00, 01 23:59:59,        02 00:00:00,   01T23:59:59,      red",
    "exclusive, 01 00:00:00, 01 23:59:59,        02 00:00:00,   02T00:00:00,      blue",
    "inclusive, 01 00:00:00, 01 23:59:59.997,    09 00:00:00,   01T23:59:59.9985, red",
    "inclusive, 01 00:00:00, 01 23:59:59.999,    09 00:00:00,   02T00:00:00,      ''",
    "inclusive, 01 00:00:00, 01 10:14:22,        01 10:14:23,   01T10:14:22.5,    red",
    "exclusive, 01 00:00:00, 01 10:14:22.120,  01 10:14:22.123, 01T10:14:22.121,  red",
    "exclusive, 01 00:00:00, 01 10:14:22,        01 10:14:22.4, 01T10:14:22.2,    ''",
    "exclusive, 01 00:00:00, 01 23:59:59,        01 23:59:59,   01T23:59:59.5,    blue",
    "exclusive, 01 23:59:59, 02 23:59:59,        09 23:59:59,   02T23:59:59.5,    ''"
  })
  void anEndOneStepOfTheClockEarlyLeavesNoGap(
      String kind, String start, String end, String next, String at, String colour) {
    Job job = Bed.of("layout: {end: " + kind + "}").varve().job();
    String rows =
        "(1, 'A', 'red', '2024-01-%s', '2024-01-%s'), (2, 'A', 'blue', '2024-01-%s', string(null))"
            .formatted(start, end, next);
    Dataset<Row> table = SPARK.sql(ROWS.formatted(rows));

    assertThat(colours(VersionListing.of(table, job, Map.of(), time(at)))).isEqualTo(colour);
  }

  @Test
  @Tag("ci")
  void factsAndLateLoadsAgreeOnLooseEndsAndVarvesOwnGapsStay() {
    Bed bed = Bed.of(Bed.CHANGES + "layout: {end: inclusive}");
    adopt(
        bed,
        """
        (1, 'A', 'red', '2024-01-01', '2024-01-04 23:59:59'), (2, 'A', 'blue', '2024-01-05', null),
        (3, 'B', 'red', '2024-01-01', '2024-01-04 23:59:59'), (4, 'B', 'blue', '2024-01-05', null),
        (5, 'C', 'red', '2024-01-01', '2024-01-04 23:59:59.997'), (6, 'D', 'red', '2024-01-01', null)""");
    assertThat(keys(bed, "A@04T23:59:59.5 A@05T00:00:00 C@04T23:59:59.998 C@05T00:00:00"))
        .isEqualTo("1 2 5 null");

    Dataset<Row> changes =
        Bed.rows(
                "id string, colour string, at string, gone boolean",
                row("A", "red", "2024-01-04 23:59:59.5", false),
                row("B", "blue", "2024-01-03", false),
                row("D", null, "2024-01-06 23:59:59", true),
                row("D", "red", "2024-01-07", false))
            .selectExpr("id", "colour", "timestamp(at) AS at", "0L AS lsn", "gone");
    bed.varve().loadChanges(changes, LoadOptions.DEFAULT);

    assertThat(bed.show("surrogate_key", "date_format(valid_to, 'd HH:mm:ss.SSS')"))
        .isEqualTo(
            "1,4 23:59:59.000 2,null 3,2 23:59:59.999 4,null 5,4 23:59:59.997 6,6 23:59:58.999 7,null");
    assertThat(keys(bed, "A@04T23:59:59.7 B@04T23:59:59.5 D@06T23:59:59.5")).isEqualTo("1 4 null");
    assertThat(colours(bed.varve().versions(Map.of(), time("06T23:59:59.5"))))
        .isEqualTo("blue blue");
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  @Tag("ci")
  void rowsWithKeysBelowOneAreLeftAloneUntilTheSourceListsThem(Way way) {
    Bed bed = way.bed("guards: {max_closed: 1}");
    // Rows that share a business key send a broadcast comparison the other way.
    String twin = way == Way.BROADCAST ? "n/k" : "n/a";
    adopt(
        bed,
        """
        (0, 'Z', 'zero', '2024-01-01', null), (-1, '?', 'unknown', '1900-01-01', null),
        (-2, null, 'none', '1900-01-01', null), (-3, 'n/a', 'n/a', '1900-01-01', null),
        (-4, '%s', 'n/k', '1900-01-01', null), (-5, 'A', 'timeless', null, null),
        (-6, 'Y', 'old', '2024-01-01', null), (1, 'A', 'red', '2024-01-01', null)"""
            .formatted(twin));
    Foreign tool = new Foreign(bed);
    String others =
        "SELECT surrogate_key, id, colour, valid_from, valid_to, is_current FROM $dim WHERE surrogate_key BETWEEN -5 AND -1 ORDER BY 1";
    String before = tool.show(others);

    LoadReport first = bed.snapshot(2, "A:red Z:zero Y:new");
    assertThat(first.counts())
        .extracting("added", "changed", "closed", "unchanged")
        .containsExactly(0L, 1L, 0L, 2L);
    assertThat(keys(bed, "Z@02T00:00:00 Y@01T00:00:00 Y@02T00:00:00 A@02T00:00:00 B@02T00:00:00"))
        .isEqualTo("0 -6 2 1 -1");

    assertThat(bed.snapshot(3, "A:red Y:new").counts().closed()).isEqualTo(1);
    assertThat(
            tool.show("SELECT colour, day(valid_to) FROM $dim WHERE id IN ('Y', 'Z') ORDER BY 1"))
        .isEqualTo("new,null old,2 zero,3");
    assertThat(tool.show(others)).isEqualTo(before);
    AuditReport audit = bed.varve().audit();
    assertThat(audit.violations()).isEmpty();
    assertThat(audit).extracting("members", "current").containsExactly(3L, 2L);
  }

  private static void adopt(Bed bed, String rows) {
    new Foreign(bed).sql("CREATE TABLE $dim USING delta AS " + ROWS.formatted(rows));
    bed.varve().adopt(false);
  }

  private static Instant time(String dayAndTime) {
    return Instant.parse("2024-01-" + dayAndTime + "Z");
  }

  private static String colours(Dataset<Row> rows) {
    return rows.collectAsList().stream()
        .map(it -> it.<String>getAs("colour"))
        .collect(Collectors.joining(" "));
  }

  /** The surrogate keys of facts such as {@code A@04T23:59:59}. */
  private static String keys(Bed bed, String facts) {
    Object[][] rows =
        Arrays.stream(facts.split(" ", -1))
            .map(it -> it.replace("@", "@2024-01-").split("@", 2))
            .toArray(Object[][]::new);
    return bed
        .varve()
        .lookup(Bed.rows("id string, at string", rows), LookupOptions.at("at"))
        .rows()
        .collectAsList()
        .stream()
        .map(it -> String.valueOf(it.get(2)))
        .collect(Collectors.joining(" "));
  }
}
