package dev.varve;

import static dev.varve.Bed.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.LookupOptions;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Facts that were given a placeholder keep their match when what filled it in is corrected. */
class PlaceholderTest {

  private static final LookupOptions AT = LookupOptions.at("at");
  private static final String UNGUARDED = "guards: {max_closed: null}\n";

  private static final Dataset<Row> FACTS =
      Bed.rows("id string", row("A"), row("B")).selectExpr("id", "timestamp'2024-01-01' AS at");

  @Test
  void aCorrectedSnapshotThatLacksTheMemberBringsItsPlaceholderBack() {
    Bed bed = Bed.of(UNGUARDED);
    List<Row> keyed = keys(bed, AT.withInfer(true));
    bed.snapshot(2, "A:red B:red C:red");

    assertThat(bed.snapshot(2, "B:red").counts().moved()).as("only C moved").isEqualTo(1);
    assertThat(bed.histories())
        .containsExactly(
            entry("A", "null[1900,)"), entry("B", "red[1900,)"), entry("C", "red[2,2)"));
    assertThat(bed.show("is_inferred")).isEqualTo("true false false");
    assertThat(keys(bed, AT)).isEqualTo(keyed);

    bed.snapshot(3, "A:blue B:red");
    assertThat(bed.histories()).containsEntry("A", "blue[1900,)");
    assertThat(keys(bed, AT)).isEqualTo(keyed);
  }

  @Test
  @Tag("ci")
  void underAFirstStartOnlyAnInferredMemberBecomesAPlaceholder() {
    Bed bed =
        Way.JOIN.bed(UNGUARDED + Bed.CHANGES + "deletes: mark\nlayout: {first_start: 1970-01-01}");
    List<Row> keyed = keys(bed, AT.withInfer(true));
    bed.changes("A:red@5 B:red@5 C:red@5 A:del@7");
    bed.changes("B:red@3");

    bed.changes("A:del@5#1 B:del@3#1 B:del@5#1 C:del@5#1");
    assertThat(bed.histories())
        .containsExactly(
            entry("A", "null[1970,) red[7,7)"), entry("B", "null[1970,)"), entry("C", "red[5,5)"));
    assertThat(keys(bed, AT)).isEqualTo(keyed);
    assertThat(bed.varve().audit().violations()).isEmpty();

    bed.changes("A:blue@9 B:blue@2");
    assertThat(keys(bed, AT)).isEqualTo(keyed);
  }

  private static List<Row> keys(Bed bed, LookupOptions options) {
    List<Row> keys = bed.varve().lookup(FACTS, options).rows().orderBy("id").collectAsList();
    assertThat(keys).as("facts with their keys").noneMatch(Row::anyNull);
    return keys;
  }
}
