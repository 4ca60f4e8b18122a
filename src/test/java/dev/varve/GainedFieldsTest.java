package dev.varve;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A struct's new field is filled in as a new column is, without a storm of versions. */
class GainedFieldsTest {

  private static final String ALL = "concat_ws('', s.colour, s.size, l[0].size, m['k'].size)";

  @Test
  void itsFirstValueFillsTheCurrentVersionAtAnyDepth() {
    Bed bed = Bed.of("columns: {first: 0, last: 3}");
    bed.snapshot(1, nested("A:red B:red C:red"));
    LoadReport filled = bed.snapshot(5, nested("A:red:S B:blue:M C:red:"));
    bed.snapshot(7, nested("A:red:S B:blue:M C:red:L"));

    assertThat(filled.counts().changed()).isEqualTo(1);
    assertThat(bed.histories(ALL))
        .containsExactly(
            entry("A", "redSSS[1,)"),
            entry("B", "red[1,5) blueMMM[5,)"),
            entry("C", "red[1,7) redLLL[7,)"));
    assertThat(bed.histories("concat_ws('|', first.size, last.size, previous_last.colour)"))
        .containsEntry("A", "S|S[1,)");
    assertThatThrownBy(() -> bed.snapshot(8, nested("A:red B:blue C:red")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("lacks the stored fields s.size, l.element.size, m.value.size");
  }

  @Test
  @Tag("ci")
  void theOrderOfArrivalMakesNoDifference() {
    Map<Integer, String> days =
        Map.of(
            1,
            "A:red B:red C:red",
            3,
            "A:red B:blue C:red",
            7,
            "A:red:S B:red:M C:red:",
            10,
            "A:red:M B:red:M C:red:L");
    List<Bed> beds = List.of(Way.BROADCAST.bed(""), Way.JOIN.bed(""));
    List.of(1, 3, 7, 10).forEach(day -> beds.get(0).snapshot(day, nested(days.get(day))));
    List.of(1, 10, 7, 3).forEach(day -> beds.get(1).snapshot(day, nested(days.get(day))));

    for (Bed bed : beds) {
      assertThat(bed.histories(ALL))
          .containsExactly(
              entry("A", "redSSS[1,10) redMMM[10,)"),
              entry("B", "red[1,3) blue[3,7) redMMM[7,)"),
              entry("C", "red[1,10) redLLL[10,)"));
    }
  }

  @Test
  @Tag("ci")
  void inJsonAFieldThatIsLeftOutIsNullOnceItHasAppeared() throws IOException {
    Bed bed = Bed.of("snapshots: {path: '{date}.json'}");
    json(bed, 1, "{'city':'Leeds'}");
    json(bed, 2, "{'city':'Leeds','zip':'LS1'}");
    json(bed, 3, "{'city':'Leeds'}");
    bed.varve().load();
    json(bed, 4, "{'floor':2,'city':'Leeds'}");
    bed.varve().load();
    json(bed, 5, "{'city':'Leeds'}");
    bed.varve().load();

    assertThat(bed.histories("concat_ws(' ', home.*)"))
        .containsExactly(entry("A", "Leeds LS1[1,3) Leeds 2[3,5) Leeds[5,)"));
  }

  private static void json(Bed bed, int day, String home) throws IOException {
    Files.writeString(
        bed.folder().resolve("2024-01-0" + day + ".json"),
        ("{'id':'A','home':" + home + "}\n").replace('\'', '"'));
  }

  /** {@code A:red} has structs of a colour alone, and {@code A:red:S} with a size before it. */
  private static Dataset<Row> nested(String members) {
    List<String> rows = new ArrayList<>();
    for (String member : members.split(" ", -1)) {
      String[] parts = member.split(":", -1);
      String size =
          parts.length < 3
              ? ""
              : "'size', %s, "
                  .formatted(parts[2].isEmpty() ? "string(null)" : "'" + parts[2] + "'");
      rows.add("('%s', named_struct(%s'colour', '%s'))".formatted(parts[0], size, parts[1]));
    }
    return SPARK.sql(
        "select id, s, array(s) l, map('k', s) m, s first, s last from values %s t(id, s)"
            .formatted(String.join(", ", rows)));
  }
}
