package dev.varve;

import static dev.varve.Bed.members;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.RefusedException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A source's VARCHAR limits nothing, even where the first release let it into the table. */
@Tag("ci")
class LengthLimitsTest {

  private final Bed bed = Bed.of("");
  private final Foreign foreign = new Foreign(bed);

  @Test
  void aLimitInATableThatVarveCreatedIsLifted() {
    bed.snapshot(1, "A:red");
    foreign.sql("ALTER TABLE $dim ADD COLUMNS (code varchar(6))");
    bed.snapshot(2, members("A:red").withColumn("code", expr("'longer than six'")));
    assertThat(bed.histories("code")).containsExactly(entry("A", "longer than six[1,)"));

    foreign.sql("ALTER TABLE $dim ADD COLUMNS (l array<varchar(6)>, s struct<x:varchar(6)>)");
    String properties = foreign.show("SHOW TBLPROPERTIES $dim ('delta.enableDeletionVectors')");
    bed.snapshot(3, nested("A:blue"));

    assertThat(bed.histories("concat_ws('|', colour, l[0], s.x)"))
        .containsExactly(entry("A", "red[1,3) blue|longer than six|longer than six[3,)"));
    assertThat(bed.varve().table().schema().json()).doesNotContain("varchar");
    assertThat(foreign.show("SHOW TBLPROPERTIES $dim ('delta.enableDeletionVectors')"))
        .isEqualTo(properties);
    bed.varve().undo();
    assertThat(bed.histories("code")).containsExactly(entry("A", "longer than six[1,)"));
  }

  @Test
  void anAdoptedTableKeepsItsOwners() {
    foreign.sql(
        """
        CREATE TABLE $dim (surrogate_key bigint, id string, colour varchar(6), valid_from timestamp,
          valid_to timestamp, is_current boolean) USING delta
        """);
    bed.varve().adopt(false);

    assertThatThrownBy(() -> bed.snapshot(1, "A:turquoise"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("colour", "length");
    assertThat(bed.varve().table().schema().json()).contains("varchar(6)");
  }

  private static Dataset<Row> nested(String rows) {
    return members(rows)
        .selectExpr("*", "'longer than six' code")
        .selectExpr("*", "array(code) l", "named_struct('x', code) s");
  }
}
