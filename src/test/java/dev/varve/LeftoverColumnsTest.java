package dev.varve;

import static dev.varve.Bed.members;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.RefusedException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A column that no standing load has observed is asked of no source. */
@Tag("ci")
class LeftoverColumnsTest {

  private final Bed bed = Bed.of("");
  private final Foreign foreign = new Foreign(bed);

  @Test
  void afterALoadThatAConstraintRefused() {
    bed.snapshot(1, narrow("A:red"));
    foreign.sql("ALTER TABLE $dim ADD CONSTRAINT no_pink CHECK (colour <> 'pink')");
    assertThatThrownBy(() -> bed.snapshot(2, wide("A:pink"))).hasMessageContaining("no_pink");
    assertThat(bed.varve().table().columns()).contains("size");

    bed.snapshot(3, narrow("A:blue"));
    bed.snapshot(4, narrow("A:blue"));
    bed.snapshot(5, wide("A:blue"));

    assertThat(bed.histories("concat_ws('', colour, size, s.b)"))
        .containsExactly(entry("A", "red[1,3) blueS2[3,)"));
    assertThatThrownBy(() -> bed.snapshot(6, narrow("A:blue")))
        .hasMessageContaining("lacks the stored column size");
  }

  @Test
  void afterUndoingALoadThatFoundTheColumnsOfAKilledOne() {
    bed.snapshot(1, narrow("A:red"));
    foreign.sql("ALTER TABLE $dim ADD COLUMNS (size string, s.b int)");
    bed.snapshot(2, wide("A:red"));
    bed.varve().undo();

    bed.snapshot(3, narrow("A:blue"));

    assertThat(bed.histories()).containsExactly(entry("A", "red[1,3) blue[3,)"));
  }

  @Test
  void afterUndoingTheFirstLoadUnlessSomeoneHasFilledIt() {
    bed.snapshot(1, wide("A:red"));
    bed.varve().undo();

    bed.snapshot(2, narrow("A:red"));
    bed.snapshot(3, narrow("A:blue"));
    foreign.sql("UPDATE $dim SET size = 'by hand'");

    assertThat(bed.histories()).containsExactly(entry("A", "red[2,3) blue[3,)"));
    assertThatThrownBy(() -> bed.snapshot(4, narrow("A:green")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("lacks the stored column size");
  }

  private static Dataset<Row> narrow(String rows) {
    return members(rows).withColumn("s", expr("named_struct('a', 1)"));
  }

  private static Dataset<Row> wide(String rows) {
    return members(rows)
        .withColumn("s", expr("named_struct('a', 1, 'b', 2)"))
        .withColumn("size", lit("S"));
  }
}
