package dev.varve;

import static dev.varve.Bed.TIMELINES;
import static dev.varve.Bed.dozen;
import static dev.varve.Bed.on;
import static dev.varve.Bed.row;
import static dev.varve.Bed.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.Counts;
import dev.varve.model.LoadListener;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.LookupOptions;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources that bring their own ranges. */
class TimelinesTest {

  private static final String QUARANTINE = "bad_rows: quarantine\nguards: {max_rejected: null}\n";

  @Test
  void aMembersRowsReplaceItsHistoryUnderTheSameKeys() {
    Bed bed = Bed.of(TIMELINES + QUARANTINE);
    bed.timelines(
        5,
        """
        moved:junior[1,3) moved:senior[3,) cancelled:junior[1,3) cancelled:senior[3,)
        promoted:junior[1,) unlisted:junior[1,) overlaps:junior[1,) same:junior[1,)
        left:junior[1,) back:junior[1,2) never:junior[1,)""");
    String keys = keysOf(bed, "moved");

    LoadReport report =
        bed.timelines(
            7,
            """
            moved:junior[1,4) moved:senior[4,) cancelled:junior[1,)
            promoted:junior[1,6) promoted:senior[6,) overlaps:junior[1,5) overlaps:senior[4,)
            same:junior[1,2) same:junior[2,) same:junior[2,) left:junior[1,6)
            back:junior[1,2) back:junior[6,) never:junior[1,1) new:junior[2,9) new:senior[9,)""");

    assertThat(bed.histories())
        .isEqualTo(
            Map.of(
                "moved", "junior[1,4) senior[4,)",
                "cancelled", "junior[1,) senior[3,3)",
                "promoted", "junior[1,6) senior[6,)",
                "unlisted", "junior[1,)",
                "overlaps", "junior[1,)",
                "same", "junior[1,)",
                "left", "junior[1,6)",
                "back", "junior[1,2) junior[6,)",
                "never", "junior[1,1)",
                "new", "junior[2,)"));
    assertThat(keysOf(bed, "moved")).isEqualTo(keys);
    assertThat(report.counts()).isEqualTo(new Counts(16, 1, 3, 0, 2, 1, 3, 3, 2, 1));
    assertThat(bed.varve().moved(report.loadId()).collectAsList())
        .extracting(it -> it.getString(0))
        .containsExactlyInAnyOrder("moved", "cancelled", "never");
  }

  private static String keysOf(Bed bed, String id) {
    return bed.varve()
        .versions(Map.of("id", id), null)
        .select("surrogate_key")
        .collectAsList()
        .toString();
  }

  @Test
  @Tag("ci")
  void aFileIsReadAgainOnceWhatItHoldsIsDue() throws IOException {
    Bed bed = Bed.of("timelines: {path: hr.csv, from: since, to: until}");
    bed.write(
        "hr.csv",
        "id,colour,since,until / A,junior,2024-01-01,2024-01-09 / A,senior,2024-01-09,9999-12-31 / B,junior,2024-01-01,2024-01-12");

    assertThat(bed.varve().load(on(5)).get(0).counts().held()).isEqualTo(1);
    assertThat(bed.histories()).isEqualTo(Map.of("A", "junior[1,)", "B", "junior[1,)"));
    assertThat(bed.varve().load(on(8)).get(0).loadId()).isNull();

    assertThat(bed.varve().load(on(9)).get(0).counts().moved()).isZero();
    assertThat(bed.histories()).isEqualTo(Map.of("A", "junior[1,9) senior[9,)", "B", "junior[1,)"));

    bed.varve().load(on(20));
    assertThat(bed.histories()).containsEntry("B", "junior[1,12)");
    assertThat(bed.varve().load(on(30)).get(0).loadId()).isNull();
  }

  @Test
  @Tag("ci")
  void anOldFileThatIsDueSparesTheMembersOfNewerOnes() throws IOException {
    Bed bed = Way.JOIN.bed("timelines: {path: 'hr/{date}.csv', from: since}");
    bed.write(
        "hr/2024-01-02.csv",
        "id,colour,since / A,junior,2024-01-01 / A,senior,2024-01-09 / B,junior,2024-01-01 / B,senior,2024-01-09 / C,junior,2024-01-01");
    bed.varve().load(on(2));
    bed.write("hr/2024-01-03.csv", "id,colour,since / B,junior,2024-01-01 / C,lead,2024-01-01");
    bed.varve().load(on(3));

    bed.varve().load();

    assertThat(bed.histories())
        .isEqualTo(Map.of("A", "junior[1,9) senior[9,)", "B", "junior[1,)", "C", "lead[1,)"));
    assertThat(bed.varve().load().get(0).loadId()).isNull();
  }

  @Test
  @Tag("ci")
  void aMemberThatTheSourceHasDroppedEndsWhenDueButCannotStartARange() {
    Bed bed = Way.JOIN.bed(TIMELINES);
    bed.timelines(
        5, "A:junior[1,8) A:senior[8,10) B:junior[1,) C:junior[1,3) C:senior[3,9) N:junior[9,)");
    bed.varve().erase(Map.of("id", "N"), List.of());

    assertThat(bed.timelines(6, "B:junior[1,)").warnings()).isEmpty();
    LoadReport due = bed.timelines(9, "B:junior[1,) N:junior[9,)");
    assertThat(due.warnings()).singleElement().asString().contains("due for 1 member", "id=A");
    assertThat(due.counts().closed()).isEqualTo(1);
    assertThat(bed.timelines(10, "B:junior[1,)").warnings()).isEmpty();

    assertThat(bed.histories())
        .isEqualTo(
            Map.of(
                "A",
                "junior[1,10)",
                "B",
                "junior[1,)",
                "C",
                "junior[1,3) senior[3,9)",
                "N",
                "null[9,)"));
  }

  @Test
  @Tag("ci")
  void anExportThatIsOvertakenByANewerOneIsRefused() throws IOException {
    Bed bed = Bed.of("timelines: {path: 'hr/{date}.csv', from: since}");
    bed.write("hr/2024-01-02.csv", "id,colour,since / A,old,2024-01-01");
    bed.write("hr/2024-01-03.csv", "id,colour,since / A,new,2024-01-01");
    LoadListener rival =
        new LoadListener() {
          @Override
          public void step(String what) {
            if (what.equals("comparing")) {
              bed.varve().load(on(3));
            }
          }
        };

    assertThatThrownBy(() -> bed.varve().load(LoadOptions.DEFAULT.withListener(rival)))
        .hasMessageContaining("is older than");
    assertThat(bed.histories()).containsEntry("A", "new[1,)");
  }

  @Test
  @Tag("ci")
  void anInclusiveEndLastsAsLongAsItIsWritten() {
    Bed bed =
        Bed.of("timelines: {from: since, to: until, end: inclusive}\ntimezone: Europe/Berlin");
    String start = "2024-03-01";
    bed.varve()
        .loadTimelines(
            rows(
                "id string, colour string, since string, until string",
                row("day", "red", start, "2024-03-31"),
                row("midnight", "red", start, "2024-03-05 00:00:00"),
                row("midnight", "blue", "2024-03-05 00:00:01", null),
                row("millis", "red", start, "2024-03-04 23:59:59.997"),
                row("millis", "blue", "2024-03-05", "4712-12-31"),
                row("millis", "green", "4713-01-01", null),
                row("once", "red", start, start),
                row("second", "red", start, "2024-03-04 23:59:59")),
            LoadOptions.DEFAULT);

    assertThat(bed.show("id", "date_format(valid_to, 'MM-dd/HH:mm:ss.S')"))
        .isEqualTo(
            "day,04-01/00:00:00.0 midnight,03-05/00:00:01.0 midnight,null millis,03-05/00:00:00.0 millis,null once,03-02/00:00:00.0 second,03-05/00:00:00.0");
  }

  @ParameterizedTest
  @Tag("ci")
  @ValueSource(
      strings = {"''", "'9999-12-31 23:59:59.9999999'", "double(null)", "date'9999-12-31'"})
  void anOpenEndHasManySpellings(String end) {
    Dataset<Row> rows = Bed.rangeRows("A:junior[1,)").withColumn("until", functions.expr(end));

    LoadReport planned = Bed.of(TIMELINES).varve().loadTimelines(rows, on(5).withDryRun(true));

    assertThat(planned.samples())
        .singleElement()
        .satisfies(it -> assertThat(it).containsEntry("is_current", "true"));
  }

  @ParameterizedTest
  @Tag("ci")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          A:junior[1,5) A:senior[4,) | id=A has a range from 2024-01-01 to 2024-01-05, which overlaps the one from 2024-01-04
          A:junior[1,) A:senior[4,) | without end, which overlaps
          A:junior[1,2) A:senior[1,2) | two different ranges from 2024-01-01
          A:junior[5,3) | from 2024-01-05 that ends before that
          A:junior[,3) | column since, the timelines.from, is null
          A:a[1,2) A:b[3,) B:a[1,2) B:b[3,) C:a[1,2) C:b[3,) | timelines.end: inclusive
          """)
  void rangesThatCannotBeMeantAreRefused(String ranges, String words) {
    assertThatThrownBy(() -> Bed.of(TIMELINES).timelines(9, ranges))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(words);
  }

  @Test
  @Tag("ci")
  void anExportThatMayHaveLostRowsIsRefused() {
    Bed bed = Bed.of(TIMELINES + QUARANTINE);
    bed.timelines(5, dozen("%1$d:junior[1,3) %1$d:senior[3,)"));

    assertThatThrownBy(
            () -> bed.timelines(6, dozen("%d:senior[3,)") + dozen(" 12%1$d:new[1,)").repeat(9)))
        .hasMessageContaining("would withdraw the earliest versions");
    assertThatThrownBy(() -> bed.timelines(6, "1:junior[1,3) :senior[3,)"))
        .hasMessageContaining("bad rows without a key");
    assertThatThrownBy(
            () -> bed.varve().loadTimelines(Bed.rangeRows("1:junior[1,)").drop("colour"), on(6)))
        .hasMessageContaining("lacks the stored column colour");
    assertThatThrownBy(
            () -> bed.with(TIMELINES + "guards: {max_closed: 0.05}").timelines(6, "1:junior[1,3)"))
        .hasMessageContaining("would close 1 of 12");
    assertThatThrownBy(() -> bed.timelines(4, "1:junior[1,)"))
        .hasMessageContaining("is older than");
    assertThatThrownBy(() -> bed.snapshot(6, "1:junior")).hasMessageContaining("loadTimelines");

    assertThat(bed.timelines(6, "1:junior[1,3) 1:senior[,)").counts().quarantined()).isEqualTo(2);
    assertThat(bed.histories()).containsEntry("1", "junior[1,3) senior[3,)");
  }

  @Test
  @Tag("ci")
  void anErasedMemberKeepsItsVersionsAndAPlaceholderItsKey() {
    Bed bed = Way.JOIN.bed(TIMELINES);
    bed.timelines(5, "A:junior[1,3) A:senior[3,)");
    bed.varve().erase(Map.of("id", "A"), List.of());
    bed.varve()
        .lookup(
            Bed.rangeRows("B:x[2,)").selectExpr("id", "timestamp(since) AS at"),
            LookupOptions.at("at").withInfer(true));

    bed.timelines(6, "A:junior[1,3) A:senior[3,5) A:lead[5,) B:junior[2,4) B:senior[4,)");

    assertThat(bed.histories())
        .isEqualTo(Map.of("A", "null[1,3) null[3,)", "B", "junior[1900,4) senior[4,)"));
    assertThat(bed.show("surrogate_key")).isEqualTo("1 2 3 4");
  }

  @ParameterizedTest
  @Tag("ci")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          type: 1 | colour | green[2,) | red[1,5)
          type: 3 | previous_colour | blue[2,) | null[1,5)
          type: 6 | current_colour | green[2,4) green[4,) | red[1,5)
          type: growing | colour | red[1,) | red[1,)
          deletes: mark | is_deleted | false[2,4) false[4,) | false[1,5) true[5,)
          """)
  void eachKindOfTableShowsWhatItCan(String setting, String column, String changed, String ended) {
    Bed bed = Way.JOIN.bed(TIMELINES + setting);
    bed.timelines(3, "A:red[1,) B:red[1,)");

    bed.timelines(6, "A:blue[2,4) A:green[4,) B:red[1,5)");

    assertThat(bed.histories(column).get("A").replaceFirst("^\\w+\\[1,1\\) ", ""))
        .isEqualTo(changed);
    assertThat(bed.histories(column)).containsEntry("B", ended);
    assertThat(bed.varve().audit().sound()).isTrue();
  }
}
