package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.Counts;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** History does not depend on the order in which observations arrive. */
class OrderTest {

  @Test
  void changesAreSplicedInAndKeysSurvive() {
    Bed bed = Bed.of(Bed.CHANGES);
    bed.changes(
        """
        batch:red@1 batch:red@2 batch:blue@3 batch:red@4
        between:red@1 between:green@5
        earlier:red@5
        ordered:red@1#9 ordered:blue@1#10
        split:red@1
        tombstone:del@9
        """);
    Map<String, String> keysBefore = bed.histories("surrogate_key");
    bed.changes("split:red@5 ordered:green@1#2");
    LoadReport late = bed.changes("between:blue@3 earlier:red@2 split:blue@3 tombstone:red@7");

    assertThat(bed.histories())
        .containsExactly(
            entry("batch", "red[1,3) blue[3,4) red[4,)"),
            entry("between", "red[1,3) blue[3,5) green[5,)"),
            entry("earlier", "red[2,)"),
            entry("ordered", "blue[1,)"),
            entry("split", "red[1,3) blue[3,5) red[5,)"),
            entry("tombstone", "red[7,9)"));
    assertThat(keysBefore).contains(entry("between", "4[1,5) 5[5,)"), entry("earlier", "6[5,)"));
    assertThat(bed.histories("surrogate_key"))
        .contains(entry("between", "4[1,3) 9[3,5) 5[5,)"), entry("earlier", "6[2,)"));
    assertThat(late.counts()).isEqualTo(new Counts(4, 1, 2, 0, 0, 0, 1, 4, 0, 0));
    assertThat(bed.varve().moved(late.loadId()).as(Encoders.STRING()).collectAsList())
        .containsExactlyInAnyOrder("between", "earlier", "split", "tombstone");
  }

  @Test
  void changesThatNothingOrdersAreRefused() {
    assertThatThrownBy(() -> Bed.of(Bed.CHANGES).changes("A:red@1 A:blue@1"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("id=A at 2024-01-01", "order_by");
  }

  @Test
  void aLateChangeDoesNotReviveADeletedMemberOfATableWithoutVersions() {
    Bed bed = Bed.of(Bed.CHANGES + "type: 1");
    bed.changes("A:del@9");
    bed.changes("A:red@7");

    assertThat(bed.show("colour", "is_current")).isEqualTo("red,false");
  }

  @Test
  void factsOfATableWithoutVersionsMoveOnlyWhenARowComesOrGoes() {
    Bed bed = Bed.of(Bed.CHANGES + "type: 1");
    bed.changes("A:red@5");

    assertThat(bed.changes("A:blue@2").counts().moved()).isZero();
    assertThat(bed.histories()).containsExactly(entry("A", "red[2,)"));

    bed.snapshot(6, "A:red B:red C:red");
    assertThat(bed.snapshot(6, "A:red C:red").counts().moved()).as("withdrawn").isEqualTo(1);
  }

  @Test
  void aLateChangeOfAFixedColumnIsRefusedWhereMembersAreRemoved() {
    Bed bed = Bed.of(Bed.CHANGES + "type: 1\ndeletes: remove\ncolumns: {colour: fixed}");
    bed.changes("A:red@3 A:red@9");

    assertThatThrownBy(() -> bed.changes("A:blue@5")).hasMessageContainingAll("`fixed`", "id=A");
    bed.changes("A:blue@1");
    assertThat(bed.histories()).containsExactly(entry("A", "red[3,)"));
  }

  @Test
  void aDeleteHidesNoMemberOfAGrowingTableAndNoHashHidesADuplicate() {
    SparkSession byHashes = TestSpark.SPARK.newSession();
    byHashes.conf().set("spark.varve.compare.wholeRows", 0);
    Bed bed = Bed.of(byHashes, TestSpark.scratch(), Bed.CHANGES + "type: growing");
    bed.changes("A:red@1#1 A:del@1#2");

    assertThat(bed.histories()).containsExactly(entry("A", "red[1,)"));
    assertThatThrownBy(() -> bed.snapshot(2, "A:red A:blue")).hasMessageContaining("duplicate");
  }

  @Test
  void aLateSnapshotClosesAndOpensOnlyUntilTheNext() {
    Bed bed = Bed.of("");
    bed.snapshot(1, "A:red B:red");
    bed.snapshot(5, "A:red B:red");
    bed.snapshot(3, "A:red C:red");

    assertThat(bed.histories())
        .containsExactly(
            entry("A", "red[1,)"), entry("B", "red[1,3) red[5,)"), entry("C", "red[3,5)"));
    assertThat(bed.show("_load_id")).as("A is untouched").startsWith("1 ");
  }

  @Test
  void twoLoadsAtOnceGiveTheResultOfOneAfterTheOther() {
    Bed bed = Bed.of(Bed.CHANGES);
    bed.changes("A:red@1");
    CompletableFuture<LoadReport> other =
        CompletableFuture.supplyAsync(() -> bed.changes("A:red@5"));
    LoadReport one = bed.changes("A:blue@3");

    assertThat(one.loadId() + other.join().loadId()).isEqualTo(2 + 3);
    assertThat(bed.histories()).containsEntry("A", "red[1,3) blue[3,5) red[5,)");
  }

  @Test
  void aFirstStartDoesNotHideWhenTheMemberAppeared() {
    Bed bed = Bed.of("layout: {first_start: 1900-01-01}");
    bed.snapshot(1, "other:red");
    bed.snapshot(3, "other:red A:red");
    bed.snapshot(2, "other:red");

    assertThat(bed.histories()).containsEntry("A", "red[1900,)");
  }

  @Test
  void aSnapshotDoesNotObserveAQuarantinedMember() {
    Bed bed = Bed.of("bad_rows: quarantine");
    bed.snapshot(1, "A:red other:red");
    LoadReport quarantined = bed.snapshot(3, "A:green A:grey other:red");
    bed.snapshot(2, "A:blue other:red");

    assertThat(bed.histories()).containsEntry("A", "red[1,2) blue[2,)");
    assertThat(quarantined.counts()).isEqualTo(new Counts(3, 0, 0, 0, 0, 0, 1, 0, 2, 0));
    assertThat(
            TestSpark.SPARK
                .read()
                .format("delta")
                .load(bed.folder() + "/dim_varve_rejects")
                .selectExpr("concat_ws(' ', load_id, key, row)")
                .as(Encoders.STRING())
                .collectAsList())
        .containsExactlyInAnyOrder(
            "2 {\"id\":\"A\"} {\"colour\":\"green\"}", "2 {\"id\":\"A\"} {\"colour\":\"grey\"}");
  }
}
