package dev.varve;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.LookupOptions;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A number or a CHAR value is the text that the table holds, however that is spelt. */
class SpellingTest {

  @Test
  void aNumberIsTheTextThatSpellsIt() {
    Bed bed = Bed.of("");
    loadTextThenNumbers(bed);

    for (String type : List.of("double", "decimal(20,2)")) {
      Dataset<Row> facts =
          SPARK.sql(
              "select cast(n as %s) id, now() at from values (7), (8), (1E10) t(n)"
                  .formatted(type));
      assertThat(bed.varve().lookup(facts, LookupOptions.at("at")).report().matched())
          .as(type)
          .isEqualTo(3);
    }
  }

  @Tag("ci")
  @ParameterizedTest
  @EnumSource(names = {"BROADCAST", "JOIN"})
  void alsoWhereHashesDecideWhoIsLookedAt(Way way) {
    loadTextThenNumbers(way.bed(""));
  }

  private static void loadTextThenNumbers(Bed bed) {
    bed.snapshot(
        1,
        values(
            """
            ('1001', '1001', array('1')), ('10000000000', '12.00', null), ('7.0', '12.5', array('1.0E3')),
            ('2.0E10', '1', null)"""));
    bed.snapshot(
        2,
        values(
            """
            (1001D, 1001.00, array(1F)), (1E10, 12.00, null), (7D, 12.50, array(1000F)), (2E10, 1.01, null),
            (8D, 8.00, null)"""));

    assertThat(bed.histories("a"))
        .containsOnly(
            entry("1001", "1001[1,)"),
            entry("10000000000", "12.00[1,)"),
            entry("7.0", "12.5[1,)"),
            entry("2.0E10", "1[1,2) 1.01[2,)"),
            entry("8", "8[2,)"));
  }

  @Test
  void paddingThatIsStoredMakesNoVersionAndNoMember() {
    Bed bed = Bed.of("");
    bed.snapshot(
        1,
        values(
            """
            ('A  ', 'x  ', named_struct('c', 'y  ', 'v', 'z ')), ('B  ', 'x  ', named_struct('c', 'y  ', 'v', 'z ')),
            ('C  ', 'x  ', null)"""));
    SPARK.sql(
        "create table padded (id char(3), a char(3), b struct<c: char(3), v: varchar(3)>) using parquet");
    SPARK.sql(
        "insert into padded values ('A', 'x', ('y', 'z ')), ('B', 'x', ('y', 'z')), ('C', 'w', null), ('D', 'x', null)");

    bed.snapshot(2, SPARK.table("padded"));

    assertThat(bed.histories("a"))
        .containsOnly(
            entry("A  ", "x  [1,)"),
            entry("B  ", "x  [1,2) x[2,)"),
            entry("C  ", "x  [1,2) w[2,)"),
            entry("D", "x[2,)"));
  }

  @Test
  void aCharFieldThatSelectPicksHasNoPadding() {
    SPARK.sql(
        "create table nested (k struct<id: char(3), inner: struct<a: char(3)>>) using parquet");
    SPARK.sql("insert into nested select named_struct('id', 'A', 'inner', named_struct('a', 'x'))");
    Bed bed = Bed.of("snapshots: {select: {id: k.id, '*': k.inner.*}}");

    bed.snapshot(1, SPARK.table("nested"));

    assertThat(bed.histories("a")).containsOnly(entry("A", "x[1,)"));
  }

  @Tag("ci")
  @Test
  void textIsTheNumberThatItSpells() {
    Bed numbers = Bed.of("");
    Bed texts = Bed.of("types: {id: string, a: string}");
    for (Bed bed : new Bed[] {numbers, texts}) {
      bed.snapshot(1, values("(1001D, 1001.00, 0), (1E10, 12.50, 0)"));

      assertThat(
              bed.snapshot(2, values("('1001', '1001', 0), ('10000000000', '12.50', 0)"))
                  .counts()
                  .unchanged())
          .isEqualTo(2);
    }
  }

  private static Dataset<Row> values(String rows) {
    return SPARK.sql("select * from values " + rows + " t(id, a, b)");
  }
}
