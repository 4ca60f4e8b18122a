package dev.varve.internal.report;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.repeat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import dev.varve.Varve;
import dev.varve.internal.schema.Grain;
import dev.varve.job.Layout;
import dev.varve.model.LoadOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ReportTest {

  private static final String COLUMN = "<img src=x onerror=alert(1)>";
  private static final String VALUE = "</svg><script>alert('{{name}}')</script>";

  private static final Path FOLDER = TestSpark.scratch();
  private static final Path JOB = FOLDER.resolve("dim.yaml");
  private static String page;

  /** Member n of 40 has n + 1 versions. Their notes differ only far past what a page shows. */
  @BeforeAll
  static void load() throws IOException {
    Files.writeString(JOB, "key: [id]\ntarget: {path: dim}\nchanges: {effective_at: at}");
    Dataset<Row> changes =
        SPARK
            .range(1600)
            .selectExpr(
                "id % 40 AS member", "id div 40 AS step", "timestamp_seconds(id * 9000) AS at")
            .where("step <= member")
            .select(
                concat(lit("<u>"), col("member")).as("id"),
                col("at"),
                concat(lit(VALUE), col("step")).as(COLUMN),
                concat(repeat(lit("x"), 5000), col("step")).as("note"),
                lit("steady").as("tier"));
    Varve varve = Varve.of(SPARK, JOB.toString());
    varve.loadChanges(changes, LoadOptions.DEFAULT);
    page = varve.report(List.of());
  }

  @Test
  void markupInKeysValuesAndColumnNamesStaysText() {
    assertThat(page)
        .doesNotContain("<script", "<img", "<u>", "href", "url(")
        .contains("<th>&lt;img src&#61;x onerror&#61;alert(1)&gt;</th>")
        .contains("<td>&lt;img src&#61;x onerror&#61;alert(1)&gt;</td>")
        .contains("&lt;/svg&gt;&lt;script&gt;alert(&#39;{{name}}&#39;)&lt;/script&gt;39");
  }

  @Test
  void showsTheTotalsAndTheBusiestMembersWithinBounds() {
    assertThat(all("<b>(.*?)</b>", page)).containsExactly("40", "40", "820", "1");
    assertThat(all("<bdi>&lt;u&gt;(.*?)</bdi>", page))
        .containsExactly("39", "38", "37", "36", "35", "34");
    assertThat(page)
        .contains("40 versions, of which these are the last 10", "<td class=\"n\">780</td>")
        .contains("Audit <span class=\"good\">passed")
        .contains("<mark>" + "x".repeat(99) + "…</mark>", "<td>steady</td>")
        .doesNotContain("<mark>steady")
        .hasSizeLessThan(80_000);
  }

  @Test
  void theCommandShowsNamedMembersAndReplacesOnlyPages() throws IOException {
    Path out = FOLDER.resolve("dim.html");
    varve("report", JOB, "--out", out, "--key", "id=<u>2", "--key", "ID=<u>0").expect(0);
    assertThat(all("<bdi>&lt;u&gt;(.*?)</bdi>", Files.readString(out))).containsExactly("2", "0");

    assertThat(varve("report", JOB, "--out", JOB).expect(2).err()).contains(".html");
  }

  @Test
  void growthCountsWhoIsPresentButNeitherMarkersNorPlaceholders() {
    Dataset<Row> versions =
        SPARK.sql(
            """
            SELECT bigint(a) AS start, coalesce(b, 9223372036854775807) AS end, deleted, inferred
            FROM VALUES (1, 3, false, false), (3, 5, false, false), (5, NULL, true, false),
                        (2, NULL, false, false), (-99, NULL, false, true) AS t(a, b, deleted, inferred)
            """);
    assertThat(Growth.of(Varve.of(SPARK, JOB.toString()).job(), versions).points())
        .containsExactly(
            new Growth.Point(1, 1, 1),
            new Growth.Point(2, 2, 2),
            new Growth.Point(3, 2, 3),
            new Growth.Point(5, 1, 4));
  }

  @Test
  void theAxisIsMarkedAtRoundDates() {
    assertThat(marks("2023-04-13", "2024-12-02"))
        .containsExactly("2023-05", "2023-09", "2024-01", "2024-05", "2024-09");
    assertThat(marks("2012-12-27", "2025-01-01")).containsExactly("2015", "2018", "2021", "2024");
    assertThat(marks("2024-01-01", "2024-01-01")).containsExactly("2024-01-01");
  }

  private static List<String> marks(String first, String last) {
    return new TimeAxis(
            new Grain(Layout.Time.DATE, ZoneOffset.UTC),
            LocalDate.parse(first).toEpochDay(),
            LocalDate.parse(last).toEpochDay())
        .marks().stream().map(TimeAxis.Mark::label).toList();
  }

  private static List<String> all(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(it -> it.group(1)).toList();
  }
}
