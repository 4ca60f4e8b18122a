package dev.varve;

import static dev.varve.Bed.changeRows;
import static dev.varve.Bed.on;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.Counts;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Changes that would be at odds in one load are at odds in two. */
class DisagreeingChangesTest {

  private static final String BY_SEQ = "types: {seq: bigint}\nchanges: {path: cdc, %s}";

  private static String sameTime(String choice) {
    return Bed.CHANGES.replace("}", ", same_time: " + choice + "}");
  }

  @Test
  void otherValuesAtALoadedTimeAreBadRowsUnlessTheyCorrect() {
    Bed bed = Bed.of(Bed.CHANGES);
    bed.changes(
        "moved:leeds@1 gone:red@1 back:red@1 back:del@2 same:red@1 hidden:red@1#1 hidden:blue@1#2 old:red@1 old:blue@2");
    String again = "moved:paris@1 gone:del@1 back:red@2 same:red@1 hidden:grey@1#1 old:grey@1";

    assertThatThrownBy(() -> bed.changes(again))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll(
            "id=moved at 2024-01-01", "id=gone", "id=back", "id=old", "same_time: correct")
        .hasMessageNotContainingAny("id=same", "id=hidden");

    bed.with(sameTime("correct")).changes(again);
    assertThat(bed.histories())
        .contains(
            entry("moved", "paris[1,)"),
            entry("gone", "red[1,1)"),
            entry("back", "red[1,)"),
            entry("old", "grey[1,2) blue[2,)"));
  }

  @Test
  @Tag("ci")
  void nowAppliesAMembersNewestChangeAtTheAsOfAndOnlyOnce() {
    Bed bed = Way.JOIN.bed(sameTime("now") + "bad_rows: quarantine");
    bed.changes("moved:leeds@1 gone:red@1 old:red@1 old:blue@2 twice:red@1 lagging:red@1");
    String stuck = "moved:paris@1 gone:del@1 ";

    LoadReport first =
        bed.varve()
            .loadChanges(changeRows(stuck + "old:grey@1 twice:blue@1 lagging:blue@1"), on(5));
    LoadReport second =
        bed.varve().loadChanges(changeRows(stuck + "twice:green@1 lagging:green@3"), on(7));

    assertThat(first.counts()).isEqualTo(new Counts(5, 0, 3, 0, 1, 0, 0, 0, 1, 0));
    assertThat(second.counts().quarantined()).isZero();
    assertThat(bed.histories())
        .containsExactly(
            entry("gone", "red[1,5)"),
            entry("lagging", "red[1,5) blue[5,7) green[7,)"),
            entry("moved", "leeds[1,5) paris[5,)"),
            entry("old", "red[1,2) blue[2,)"),
            entry("twice", "red[1,5) blue[5,7) green[7,)"));
  }

  @Test
  @Tag("ci")
  void aFileWrittenAgainCorrectsItsOwnChangesOnly() throws IOException {
    Bed bed =
        Bed.of("changes: {path: cdc, effective_at: at}\nbad_rows: quarantine\ncolumns: {email: 1}");
    bed.write("cdc/a.csv", "id,colour,email,at / A,red,x,2024-01-01");
    bed.write("cdc/b.csv", "id,colour,email,at / B,red,x,2024-01-01 / C,red,x,2024-01-01");
    bed.varve().load();
    bed.write(
        "cdc/a.csv",
        "id,colour,email,at / A,blue,x,2024-01-01 / B,blue,x,2024-01-01 / C,red,y,2024-01-01");

    assertThat(bed.varve().load().get(0).counts().quarantined()).isOne();
    assertThat(bed.show("id", "colour", "email")).isEqualTo("A,blue,x B,red,x C,red,y");
  }

  @Test
  @Tag("ci")
  void aLowerNumberInALaterFileIsBadUntilTheJobSaysWhatItMeans() throws IOException {
    Bed bed = Bed.of(BY_SEQ.formatted("order_by: [seq]"));
    bed.write("cdc/a.csv", "id,colour,seq / A,blue,8 / B,blue,8 / C,blue,8");
    bed.varve().load(on(1));
    bed.write("cdc/b.csv", "id,colour,seq / A,red,7 / B,grey,7 / B,red,9 / C,blue,8");

    assertThatThrownBy(() -> bed.varve().load(on(2)))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("id=A", "b.csv", "`sequence`", "order_restarts")
        .hasMessageNotContainingAny("id=B", "id=C");

    bed.with(BY_SEQ.formatted("sequence: [seq]")).varve().load(on(2));
    assertThat(bed.histories())
        .containsExactly(
            entry("A", "blue[1,)"), entry("B", "blue[1,2) red[2,)"), entry("C", "blue[1,)"));

    Instant now = Instant.now();
    Files.setLastModifiedTime(
        bed.write("cdc/d.csv", "id,colour,seq / A,grey,2"), FileTime.from(now.minusSeconds(60)));
    Files.setLastModifiedTime(
        bed.write("cdc/c.csv", "id,colour,seq / A,green,1"), FileTime.from(now));
    bed.with(BY_SEQ.formatted("order_by: [seq], order_restarts: true")).varve().load(on(3));
    assertThat(bed.histories()).containsEntry("A", "blue[1,3) green[3,)");
  }

  @Test
  @Tag("ci")
  void aChangeOnTheDayOfADatedSnapshotNeedsToKnowWhenThatWasTaken() throws IOException {
    String job = "snapshots: {path: 's/{date}.csv'%s}\nchanges: {path: cdc, effective_at: at}";
    Bed bed = Bed.of(job.formatted(""));
    Bed told = bed.with(job.formatted(", taken_at: '23:00'"));
    bed.write("s/2024-01-01.csv", "id,colour / A,red");
    bed.write("cdc/a.csv", "id,colour,at / A,blue,2024-01-03 10:00");
    bed.varve().load();

    bed.write("s/2024-01-03.csv", "id,colour / A,red");
    assertThatThrownBy(bed.varve()::load)
        .hasMessageContainingAll("2024-01-03", "10:00", "taken_at");

    bed.write("s/2024-01-04.csv", "id,colour / A,green");
    bed.write("cdc/b.csv", "id,colour,at / A,grey,2024-01-04 10:00");
    told.varve().load();
    assertThat(bed.show("colour", "date_format(valid_from, 'd HH')"))
        .isEqualTo("red,1 00 blue,3 10 red,3 23 grey,4 10 green,4 23");

    bed.write("cdc/c.csv", "id,colour,at / A,pink,2024-01-01 10:00");
    assertThatThrownBy(told.varve()::load)
        .hasMessageContainingAll("2024-01-01", "loaded already", "undo");
    told.varve().load(LoadOptions.DEFAULT.withForce(true));
    assertThat(bed.show("colour")).isEqualTo("red pink blue red grey green");
  }

  @Test
  @Tag("ci")
  void aChangeThatComesAgainDoesNotUndoALaterSnapshot() {
    Bed bed = Bed.of("changes: {sequence: [lsn]}");
    Dataset<Row> change = changeRows("A:blue@1#8").drop("at", "gone");
    bed.varve().loadChanges(change, on(1));
    bed.snapshot(2, "A:green");
    bed.varve().loadChanges(change, on(3));

    assertThat(bed.histories()).containsExactly(entry("A", "blue[1,2) green[2,)"));
  }

  @Test
  @Tag("ci")
  void aChangeIsNotOrderedAgainstAnOrderThatWasErased() {
    Bed bed = Bed.of(Bed.CHANGES + "columns: {lsn: 1}");
    bed.changes("A:red@1#1 A:del@2#8");
    bed.varve().erase(Map.of("id", "A"), List.of());

    assertThatThrownBy(() -> bed.changes("A:blue@2#7"))
        .hasMessageContainingAll("id=A", "same_time");
  }

  @Test
  @Tag("ci")
  void aDatedFileWhoseChangeWasPutOffMayBeWrittenAgain() throws IOException {
    Bed bed = Bed.of("changes: {path: 'cdc/{date}.csv', effective_at: at, same_time: now}");
    bed.write("cdc/2024-01-02.csv", "id,colour,at / A,red,2024-01-01");
    bed.varve().load();
    bed.write("cdc/2024-01-05.csv", "id,colour,at / A,blue,2024-01-01");
    bed.varve().load();
    bed.write("cdc/2024-01-05.csv", "id,colour,at / A,blue,2024-01-01 / B,red,2024-01-04");
    bed.varve().load();

    assertThat(bed.histories())
        .containsExactly(entry("A", "red[1,5) blue[5,)"), entry("B", "red[4,)"));
  }
}
