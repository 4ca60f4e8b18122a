package dev.varve;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.Counts;
import dev.varve.model.LoadReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Sources whose mishaps show only in the history that they leave. */
class UntidySourcesTest {

  private static void write(Path file, String... lines) throws IOException {
    Files.createDirectories(file.getParent());
    Files.write(file, List.of(lines));
  }

  @Test
  void aRaggedRowThatShiftsItsKeyClosesNobodyAndIsErasedWithItsMember() throws IOException {
    Bed bed = Bed.of("snapshots: {path: '{date}/*.csv'}\nbad_rows: quarantine");
    write(bed.folder().resolve("2024-01-01/a.csv"), "name,id,colour", "Ash,A,red", "Birch,B,red");
    write(bed.folder().resolve("2024-01-01/b.csv"), "name,id,colour", "Cedar,C,red");
    write(
        bed.folder().resolve("2024-01-02/09:30.csv"),
        "name,id,colour",
        "Ash, Jo,A,red",
        "B,red",
        "Cedar,C,blue");

    assertThat(bed.varve().load().get(0).counts())
        .isEqualTo(new Counts(6, 3, 1, 0, 0, 0, 0, 0, 2, 0));
    assertThat(bed.histories())
        .containsExactly(
            entry("A", "red[1,)"), entry("B", "red[1,)"), entry("C", "red[1,2) blue[2,)"));

    bed.varve().erase(Map.of("id", "A"), List.of());
    assertThat(
            SPARK
                .read()
                .format("delta")
                .load(bed.folder() + "/dim_varve_rejects")
                .collectAsList()
                .toString())
        .contains("B,red")
        .doesNotContain("Ash");
  }

  @Test
  void filesThatMoveToAnotherFolderAreNotLoadedAgain() throws IOException {
    Bed bed = Bed.of("changes: {path: old}");
    write(bed.folder().resolve("old/1.csv"), "id,colour", "A,red");
    bed.varve().load();
    Files.move(bed.folder().resolve("old"), bed.folder().resolve("new"));

    assertThat(bed.with("changes: {path: new}").varve().load())
        .singleElement()
        .extracting(LoadReport::inputs)
        .isEqualTo(List.of());
  }

  @Test
  void aQueryReadsTimesInTheJobsZone() {
    Bed bed =
        Bed.of(
            "timezone: Asia/Tokyo\nsnapshots: {query: \"SELECT 1 id, to_timestamp('2024-01-01 09:00:00') seen\"}");
    bed.varve().load();

    assertThat(bed.select("seen").get(0).getInstant(0)).isEqualTo(Bed.day(1));
  }

  @Test
  void aMemberThatWasRemovedCanBeErasedAndStaysSo() {
    Bed bed = Bed.of(Bed.CHANGES + "type: 1\ndeletes: remove");
    bed.changes("A:red@1 A:del@2 B:red@1");
    bed.varve().erase(Map.of("id", "A"), List.of());
    bed.changes("A:red@3");

    assertThat(bed.show("id", "colour")).isEqualTo("A,null B,red");
  }
}
