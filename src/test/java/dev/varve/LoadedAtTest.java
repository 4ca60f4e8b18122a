package dev.varve;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.AdoptOptions;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("ci")
class LoadedAtTest {
  private static final String LOADED_AT = "layout: {loaded_at: written}\n";

  /** Each row's colour, with the place of its time among the distinct ones. */
  private static String order(Bed bed) {
    return new Foreign(bed)
        .show(
            """
            SELECT id, colour, if(written IS NULL, '-', string(dense_rank() OVER (ORDER BY written NULLS LAST)))
            FROM $dim ORDER BY id, valid_from""");
  }

  @Test
  void itMovesInTheRowsThatALoadOrAnErasureChanges() {
    Bed before = Way.BROADCAST.bed("");
    before.snapshot(1, withTags("A:red B:red C:red D:red"));
    Bed bed = Bed.of(Way.BROADCAST.spark(), before.folder(), LOADED_AT);
    bed.snapshot(2, withTags("A:red B:blue D:red E:red"));
    assertThat(order(bed)).isEqualTo("A,red,- B,red,1 B,blue,1 C,red,1 D,red,- E,red,1");

    bed.varve().erase(Map.of("id", "D"), List.of("colour"));
    bed.snapshot(3, withTags("A:red B:blue D:red E:green")); // which gives D its hash back
    assertThat(order(bed)).isEqualTo("A,red,- B,red,1 B,blue,1 C,red,1 D,null,2 E,red,3 E,green,3");

    assertThatThrownBy(() -> before.snapshot(4, "A:red"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("layout.loaded_at: written");
  }

  private static Dataset<Row> withTags(String rows) {
    return Bed.members(rows).withColumn("tags", expr("map('a', 1)"));
  }

  @Test
  void anAdoptedColumnKeepsItsValuesAndItsTypeAndNeverGoesBack() {
    Bed bed = Bed.of(LOADED_AT);
    new Foreign(bed)
        .sql(
            """
            CREATE TABLE $dim USING delta AS
            SELECT surrogate_key, id, colour, timestamp(since || '-01-01 00:00:00Z') valid_from,
              timestamp(NULL) valid_to, true is_current,
              CAST(now() + make_dt_interval(0, 0, ahead) AS timestamp_ntz) written
            FROM VALUES (1, 'A', 'red', 2024, 20), (2, 'B', 'red', 2024, 30),
              (3, 'C', 'red', 2024, 40), (4, 'C', 'pink', 2023, 10)
              AS t(surrogate_key, id, colour, since, ahead)""");
    bed.varve().adopt(AdoptOptions.DEFAULT.withRepair(true));
    bed.snapshot(2, "A:red B:blue C:red");
    assertThat(order(bed)).isEqualTo("A,red,1 B,red,4 B,blue,4 C,pink,3 C,red,2");
    assertThat(bed.show("typeof(written)", "isnull(_hash)")).startsWith("timestamp_ntz,false");
  }
}
