package dev.varve.internal.lookup;

import static dev.varve.Bed.row;
import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LookupOptions;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lookups in a table without versions. */
class ByKeyAloneTest {

  private static final LookupOptions AT = LookupOptions.at("at");

  private static final Dataset<Row> FACTS =
      Bed.rows(
          "n int, id string, at string",
          row(1, "A", "1850-01-01"),
          row(2, "A", "2024-01-06"),
          row(3, "A", null),
          row(4, "B", "2024-01-09"),
          row(5, "C", null));

  @Test
  void aFactOfAnyTimeOrNoneFindsItsMemberEvenAClosedOne() {
    Bed bed = Bed.of(Bed.CHANGES + "type: 1");
    bed.changes("A:red@5 B:pink@5 B:del@7");

    assertThat(colours(bed, FACTS, AT)).containsExactly("red", "red", "red", "pink", null);
    assertThat(colours(bed, FACTS.drop("at"), LookupOptions.byKey()))
        .containsExactly("red", "red", "red", "pink", null);
    assertThatThrownBy(
            () -> bed.with("columns: {colour: 6}").varve().lookup(FACTS, LookupOptions.byKey()))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContainingAll("keeps versions", "LookupOptions.at");
  }

  @Test
  @Tag("ci")
  void versionsOnceKeptStillDivideTheTimeAndOnlyStrangersAreInferred() {
    Bed versioned = Bed.of(Bed.CHANGES);
    versioned.changes("A:red@5 A:blue@8 B:pink@5 B:del@7");
    Bed bed = versioned.with("type: growing");
    SparkSession joining = SPARK.newSession();
    joining.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);

    assertThat(colours(bed, joining.createDataFrame(FACTS.collectAsList(), FACTS.schema()), AT))
        .containsExactly("red", "red", "blue", "pink", null);
    assertThat(bed.varve().lookup(FACTS, LookupOptions.byKey().withInfer(true)).report())
        .extracting("matched", "inferred")
        .containsExactly(5L, 1L);
  }

  @Test
  @Tag("ci")
  void neitherPaddingNorAccentsStoredApartHideAMember() {
    Bed bed = Bed.of("type: 1");
    Foreign someone = new Foreign(bed);
    bed.snapshot(1, "\u00e9:red o:pink");
    someone.sql("UPDATE $dim SET id = 'o\u0308' WHERE id = 'o'");
    String path = "delta.`" + bed.folder().resolve("facts") + "`";
    SPARK.sql("CREATE TABLE " + path + " (n INT, id CHAR(4)) USING delta");
    SPARK.sql("INSERT INTO " + path + " VALUES (1, 'e\u0301'), (2, '\u00f6'), (3, 'o\u0308')");

    assertThat(colours(bed, SPARK.table(path), LookupOptions.byKey().withInfer(true)))
        .containsExactly("red", "pink", "pink");
    assertThat(bed.varve().table().count()).isEqualTo(2);
  }

  private static List<String> colours(Bed bed, Dataset<Row> facts, LookupOptions options) {
    return bed
        .varve()
        .lookup(facts, options)
        .rows()
        .join(bed.varve().table(), new String[] {"surrogate_key"}, "left")
        .orderBy("n")
        .select("colour")
        .collectAsList()
        .stream()
        .map(it -> it.getString(0))
        .toList();
  }
}
