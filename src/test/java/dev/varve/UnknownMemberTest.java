package dev.varve;

import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.AdoptOptions;
import dev.varve.model.Counts;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LookupOptions;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class UnknownMemberTest {
  private static final String UNKNOWN = "unknown_member: {key: 0, values: {%s}}\n";

  private static String keys(Bed bed, String facts) {
    return bed.varve()
        .lookup(Bed.members(facts).withColumn("at", lit(Bed.day(9))), LookupOptions.at("at"))
        .rows()
        .orderBy("id")
        .select("surrogate_key")
        .as(Encoders.LONG())
        .collectAsList()
        .toString();
  }

  private static String row(Bed bed, String columns) {
    return new Foreign(bed).show("SELECT " + columns + " FROM $dim WHERE surrogate_key = 0");
  }

  @Test
  void aValueMustHaveAColumnThatHoldsIt() {
    Dataset<Row> rows = Bed.rows("id string, size int", Bed.row("A", 1));
    assertThatThrownBy(() -> Bed.of(UNKNOWN.formatted("sise: 1")).snapshot(1, rows))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("The nearest name is size");
    assertThatThrownBy(() -> Bed.of(UNKNOWN.formatted("size: 1.5")).snapshot(1, rows))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("\"1.5\", which its type int cannot hold");
    assertThatThrownBy(
            () -> Bed.of("types: {born: date}\n" + UNKNOWN.formatted("born: never")).varve())
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining("in ISO form");
  }

  @Tag("ci")
  @Test
  void itIsNoMemberEvenUnderAMembersKeyAndFollowsTheJob() {
    String roles = "columns: {colour: 6, size: 3}\n";
    Bed bed = Way.JOIN.bed(roles + UNKNOWN.formatted("id: X, Colour: Unknown, size: 007"));
    bed.snapshot(1, Bed.members("A:red").withColumn("size", lit(1)));
    String columns = "id, colour, current_colour, size, previous_size, is_current";
    assertThat(row(bed, columns)).isEqualTo("X,Unknown,Unknown,7,null,true");

    Counts counts =
        bed.snapshot(2, Bed.members("A:red X:blue").withColumn("size", lit(1))).counts();
    assertThat(List.of(counts.added(), counts.changed(), counts.closed()))
        .containsExactly(1L, 0L, 0L);
    assertThat(bed.varve().audit().violations()).isEmpty();

    Bed changed = bed.with(roles + UNKNOWN.formatted("id: Y, colour: \"it's ?\""));
    assertThat(keys(changed, "A:- X:- Y:- Z:-")).isEqualTo("[1, 2, 0, 0]");
    assertThat(
            changed
                .varve()
                .lookup(
                    Bed.members("Y:-").withColumn("at", lit(Bed.day(9))), LookupOptions.at("at"))
                .report()
                .unmatched())
        .isOne();
    assertThat(row(bed, columns)).isEqualTo("Y,it's ?,it's ?,null,null,true");
    assertThat(changed.varve().loads()).as("written once").hasSize(3);

    for (String other : List.of("unknown_member: true", "")) {
      assertThatThrownBy(() -> bed.with(roles + other).snapshot(3, "A:red"))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("under the key 0");
    }
  }

  @Tag("ci")
  @Test
  void anAdoptedRowIsTakenOverOnlyIfTheJobNamesItsBusinessKey() {
    Bed bed = Bed.of(UNKNOWN.formatted("colour: Unknown"));
    new Foreign(bed)
        .sql(
            """
            CREATE TABLE $dim USING delta AS SELECT * FROM VALUES
              (-1L, 'n/a', '-', '-', timestamp'1900-01-01Z', timestamp(NULL), true),
              (0L, '?', '?', 'none', timestamp'1900-01-01Z', NULL, true),
              (1L, 'A', 'red', 'S', timestamp'2024-01-01Z', NULL, true)
              AS t(surrogate_key, id, colour, size, valid_from, valid_to, is_current)"""
                .replace("01Z", "01 00:00:00Z"));
    Bed named = bed.with(UNKNOWN.formatted("id: '?', colour: Unknown"));
    assertThatThrownBy(() -> bed.varve().adopt(true)).hasMessageContaining("whose id is ?");
    named.varve().adopt(false);
    assertThatThrownBy(() -> keys(bed, "Z:-"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("whose id is ?");
    assertThat(keys(named, "A:- Z:-")).isEqualTo("[1, 0]");
    assertThat(row(bed, "id, colour, size")).isEqualTo("?,Unknown,none");

    new Foreign(bed).sql("UPDATE $dim SET is_current = false WHERE id = 'A'");
    named.varve().adopt(AdoptOptions.DEFAULT.withRepair(true));
    assertThatThrownBy(() -> bed.with("unknown_member: true").varve().adopt(true))
        .hasMessageContaining("under the key 0");
  }

  @Tag("ci")
  @Test
  void aValueWaitsForTheFirstLoadIfFactsCreateTheTable() {
    Bed bed = Bed.of(Bed.TIMELINES + UNKNOWN.formatted("colour: Unknown"));
    bed.varve()
        .lookup(
            Bed.members("A:-").withColumn("at", lit(Bed.day(9))),
            LookupOptions.at("at").withInfer(true));
    bed.timelines(5, "A:red[1,)");
    assertThat(bed.show("surrogate_key", "colour")).isEqualTo("0,Unknown 1,red");
  }

  @Tag("ci")
  @Test
  void aTableOfTheFirstReleaseGetsOneToo() throws IOException {
    Bed bed = Released.copy();
    String job = Files.readString(bed.folder().resolve("dim.yaml"));
    assertThat(keys(bed.with(job + UNKNOWN.formatted("id: none")), "Z:-")).isEqualTo("[0]");
    assertThat(row(bed, "id")).isEqualTo("none");
  }
}
