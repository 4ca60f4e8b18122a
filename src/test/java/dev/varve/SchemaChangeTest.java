package dev.varve;

import static dev.varve.Bed.row;
import static dev.varve.Bed.rows;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.LoadReport;
import dev.varve.model.LookupOptions;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Columns come, go and change their roles without a storm of versions. */
class SchemaChangeTest {

  private static final String WIDE = "id string, colour string, size string";

  @Test
  void aNewColumnIsFilledInPlaceAndALateSnapshotMayLackIt() {
    Bed bed = Bed.of("");
    bed.snapshot(1, "A:red B:red C:red");
    LoadReport filled =
        bed.snapshot(
            5, rows(WIDE, row("A", "red", "S"), row("B", "blue", "M"), row("C", "red", null)));
    LoadReport late = bed.snapshot(3, "A:red B:red C:red");
    bed.snapshot(7, rows(WIDE, row("A", "red", "S"), row("B", "blue", "M"), row("C", "red", "L")));

    assertThat(filled.counts().overwritten()).isEqualTo(1);
    assertThat(late.status()).isEqualTo(LoadReport.Status.UNCHANGED);
    assertThat(bed.histories("size"))
        .containsExactly(
            entry("A", "S[1,)"), entry("B", "null[1,5) M[5,)"), entry("C", "null[1,7) L[7,)"));
  }

  @Test
  void aNullThatWasNeverObservedGivesWayToAValue() {
    Bed bed = Bed.of("columns: {born: fixed}");
    String schema = WIDE + ", born string";
    bed.with("").snapshot(1, "A:red B:red");
    bed.snapshot(10, rows(schema, row("A", "red", "M", "x")));
    bed.snapshot(12, rows(schema, row("A", "red", "M", "x"), row("B", "red", "L", "y")));
    LoadReport late =
        bed.snapshot(7, rows(schema, row("A", "red", "S", "x"), row("B", "red", "L", "y")));

    assertThat(bed.histories("concat(size, born)"))
        .containsExactly(entry("A", "Sx[1,10) Mx[10,)"), entry("B", "Ly[1,10) Ly[12,)"));
    assertThat(late.counts().moved()).isEqualTo(1);
  }

  @Test
  void aMemberMarkedInPlaceKeepsItsRowWhenTheTableGetsVersions() {
    Bed bed = Bed.of("type: 1\ndeletes: mark");
    bed.snapshot(1, "A:red B:red");
    bed.snapshot(3, "A:red");
    assertThat(bed.snapshot(2, "A:red").status()).isEqualTo(LoadReport.Status.UNCHANGED);
    bed.with("deletes: mark").snapshot(5, "A:red");

    assertThat(bed.histories("is_deleted")).containsEntry("B", "false[1,3) true[3,)");
  }

  @Test
  void anUnknownMemberThatIsAskedForLaterIsThereBeforeFactsPointToIt() {
    Bed bed = Bed.of("");
    bed.snapshot(1, "A:red");
    Dataset<Row> facts = rows("id string, at string", row("nobody", "2024-01-02"));
    Dataset<Row> keyed =
        bed.with("unknown_member: true").varve().lookup(facts, LookupOptions.at("at")).rows();

    assertThat(keyed.join(bed.varve().table(), "surrogate_key").count()).isEqualTo(1);
  }

  @Test
  void aFeedFillsANewColumnAtEachMembersNextChange() {
    Bed bed = Bed.of("");
    bed.snapshot(1, "A:red B:red");

    Column local = expr("timestamp_ntz'2024-03-31 02:30:00'");
    bed.varve().loadChanges(rows(WIDE, row("A", "red", "S")).withColumn("seen", local), Bed.on(2));
    bed.varve().loadChanges(rows(WIDE, row("B", "red", "M")).withColumn("seen", local), Bed.on(3));

    assertThat(bed.histories("size")).containsExactly(entry("A", "S[1,)"), entry("B", "M[1,)"));
    assertThat(bed.show("string(seen)")).isEqualTo("2024-03-31 02:30:00 2024-03-31 02:30:00");
  }

  @Test
  void aChangeOfRoleTakesEffectFromThenOn() {
    Bed bed = Bed.of(Bed.CHANGES);
    bed.changes("A:red@1 A:blue@2 B:red@1 B:blue@2");

    bed.with("columns: {colour: 6}")
        .snapshot(3, rows(WIDE, row("A", "blue", "S"), row("B", "blue", "S")));
    assertThat(bed.show("colour", "current_colour"))
        .isEqualTo("red,blue blue,blue red,blue blue,blue");

    bed.with("columns: {colour: 1}")
        .snapshot(4, rows(WIDE, row("A", "blue", "S"), row("B", "green", "S")));
    bed.with("columns: {colour: ignore}")
        .snapshot(5, rows("id string, size string", row("A", "S"), row("B", "L")));
    assertThat(bed.histories())
        .containsExactly(
            entry("A", "red[1,2) blue[2,)"), entry("B", "green[1,2) green[2,5) null[5,)"));
  }
}
