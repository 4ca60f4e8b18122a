package dev.varve.internal.adopt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.Varve;
import dev.varve.internal.audit.Audit;
import dev.varve.job.Job;
import dev.varve.model.AdoptOptions;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.LookupOptions;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A plain table, with a key and no dates. */
@Tag("ci")
class UndatedTableTest {

  private static Foreign table(String settings, String rows) {
    Foreign tool = new Foreign(Bed.of(settings));
    tool.sql("CREATE TABLE $dim USING delta AS SELECT * FROM VALUES " + rows);
    return tool;
  }

  @Test
  void aTypeOneTableKeepsItsKeysAndValuesAndPassesOverOldFiles() throws IOException {
    Foreign tool =
        table(
            "type: 1\nlayout: {surrogate_key: sk}\nsnapshots: {path: '{date}.csv'}",
            "(7, 'A', 'red'), (9, 'B', 'blue') t(sk, id, colour)");
    Bed bed = tool.bed();
    bed.write("2024-01-01.csv", "id,colour / A,old");

    assertThat(bed.varve().adopt(false).addedColumns())
        .containsExactly("valid_from", "valid_to", "is_current");
    assertThat(tool.version()).isEqualTo(1);
    assertThat(bed.varve().load().get(0).warnings()).isNotEmpty();
    assertThat(bed.snapshot(5, "A:red B:blue").status()).isEqualTo(LoadReport.Status.UNCHANGED);
    bed.snapshot(6, "A:green B:blue C:red");

    assertThat(bed.show("sk", "colour", "is_current"))
        .isEqualTo("7,green,true 9,blue,true 10,red,true");
    Dataset<Row> facts = Bed.rows("id string, at string", Bed.row("A", "1850-01-01"));
    assertThat(bed.varve().lookup(facts, LookupOptions.at("at")).rows().first().get(2))
        .hasToString("7");
  }

  @Test
  void aTypeTwoJobKeepsHistoryFromThereOnOnceDoubledKeysAreRepaired() throws IOException {
    String layout =
        "layout: {time: date, end: inclusive, open_end: 9999-12-31, version: n, operation: op}";
    Bed bed = table(layout, "('A', 'red'), ('B', 'red'), ('B', 'red') t(id, colour)").bed();

    assertThatThrownBy(() -> bed.varve().adopt(false))
        .hasMessageContainingAll("no column valid_from or valid_to", "id=B", "--repair");
    assertThat(bed.varve().offendingRows().select("id").as(Encoders.STRING()).collectAsList())
        .containsExactly("B", "B");
    bed.write("c/old.csv", "id,colour,at / A,pink,2024-01-01 / A,red,2024-01-02");
    bed.write("c/new.csv", "id,colour,at / B,pink," + Instant.now().truncatedTo(ChronoUnit.MICROS));
    bed.varve().adopt(AdoptOptions.DEFAULT.withRepair(true));
    Varve fed = bed.with(layout + "\nchanges: {path: c, effective_at: at}").varve();
    assertThat(fed.load(LoadOptions.DEFAULT.withDryRun(true)).get(0).warnings())
        .anyMatch(it -> it.matches("skipped.*old.csv.*") && !it.contains("new.csv"));
    bed.snapshot(5, "A:blue B:red");

    assertThat(bed.histories("n"))
        .containsExactly(
            entry("A", "1[1900,4) 2[5,9999)"), entry("B", "null[1900,1899) 1[1900,9999)"));
  }

  @Test
  void datesUnderOtherNamesAreNotOverlooked() {
    Foreign tool = table("", "('A', date'2024-01-03'), ('A', null) t(id, bis)");
    Job job = tool.bed().varve().job();
    assertThatThrownBy(() -> tool.bed().varve().adopt(AdoptOptions.DEFAULT.withRepair(true)))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("bis differs in rows that share a key");
    for (String end :
        List.of(
            "eff_to",
            "to_date",
            "row_exp_dt",
            "EffectiveTo",
            "DATETO",
            "valid_till",
            "end_of_validity")) {
      Dataset<Row> rows = tool.sql("SELECT id, bis " + end + " FROM $dim");
      assertThatThrownBy(() -> Audit.of(job, rows))
          .hasMessageContaining(end + " looks like the end of a version");
    }
  }
}
