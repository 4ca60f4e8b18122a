package dev.varve.internal.lookup;

import static dev.varve.Bed.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.Way;
import dev.varve.model.LookupOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A flag that a table gains is false in the rows that were there. */
@Tag("ci")
class LateFlagsTest {

  @Test
  void theCommitThatInfersSetsTheOlderRowsAndUndoTakesBothBack() {
    Bed bed = Way.WHOLE.bed(Bed.CHANGES + "unknown_member: true");
    bed.changes("A:red@1 A:blue@2");

    infer(bed, "B");
    assertThat(bed.show("id", "is_inferred", "_load_id"))
        .isEqualTo("null,false,1 A,false,1 A,false,1 B,true,2");

    bed.varve().undo();
    assertThat(bed.varve().table().columns()).doesNotContain("is_inferred");
    assertThat(bed.show("id")).isEqualTo("null A A");
  }

  @Test
  void nullsThatWereLeftAreSetEvenWithNothingToInfer() {
    Bed bed = Bed.of("");
    bed.snapshot(1, "A:red");
    new Foreign(bed).sql("ALTER TABLE $dim ADD COLUMNS (is_inferred BOOLEAN, _start TIMESTAMP)");

    infer(bed, "A");

    assertThat(bed.show("id", "is_inferred")).isEqualTo("A,false");
  }

  @Test
  void anAdoptedTableGainsIsDeletedInItsClosedRowsToo() {
    Bed bed = Bed.of("deletes: mark");
    new Foreign(bed)
        .sql(
            """
            CREATE TABLE $dim USING delta AS SELECT * FROM VALUES
              (1L, 'A', 'red', timestamp'2024-01-01', timestamp'2024-01-02', false),
              (2L, 'A', 'blue', timestamp'2024-01-02', null, true)
            t(surrogate_key, id, colour, valid_from, valid_to, is_current)""");
    bed.varve().adopt(false);

    bed.snapshot(3, "A:blue");

    assertThat(bed.show("colour", "is_deleted")).isEqualTo("red,false blue,false");
  }

  private static void infer(Bed bed, String id) {
    bed.varve()
        .lookup(
            Bed.rows("id string, at string", row(id, "2024-01-03")),
            LookupOptions.at("at").withInfer(true));
  }
}
