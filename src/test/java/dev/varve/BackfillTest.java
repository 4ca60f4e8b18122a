package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.internal.load.Backlog;
import dev.varve.model.Counts;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Pending snapshots are planned together, and judged one by one. */
class BackfillTest {

  private static final String DATED = "snapshots: {path: '{date}.csv'}\n";

  private static void deliver(Bed bed, int day, String... lines) throws IOException {
    Files.write(bed.folder().resolve("2024-01-0" + day + ".csv"), List.of(lines));
  }

  @Test
  void oneLoadGivesWhatOneForEachSnapshotDoes() throws IOException {
    String roles = DATED + "columns: {branch: 3, born: 0, name: untracked}";
    SparkSession singly = TestSpark.SPARK.newSession();
    singly.conf().set(Backlog.GROUP_BYTES, 1);
    List<Bed> beds = List.of(Bed.of(roles), Bed.of(singly, TestSpark.scratch(), roles));
    for (Bed bed : beds) {
      deliver(bed, 1, "id,colour,branch,born,name", "A,red,north,1990,Al", "B,red,east,1980,Bo");
      deliver(bed, 2, "id,colour,branch,born,name", "A,red,south,1991,Ali");
      deliver(
          bed, 3, "id,colour,branch,born,name", "A,blue,west,1992,Alice", "B,red,east,1981,Bob");
    }

    assertThat(beds.get(0).varve().load())
        .singleElement()
        .extracting(LoadReport::counts)
        .isEqualTo(new Counts(5, 2, 1, 1, 1, 1, 0, 0, 0, 0));
    assertThat(beds.get(1).varve().load()).hasSize(3);
    for (Bed bed : beds) {
      assertThat(bed.histories("concat_ws('/', colour, branch, previous_branch, born, name)"))
          .containsExactly(
              entry("A", "red/west/south/1990/Ali[1,3) blue/west/south/1990/Alice[3,)"),
              entry("B", "red/east/1980/Bo[1,2) red/east/1980/Bob[3,)"));
    }
  }

  @Test
  void datedChangesBeforeARefusedOneAreLoaded() throws IOException {
    Bed bed = Bed.of("changes: {path: '{date}.csv'}");
    deliver(bed, 1, "id,colour", "A,red");
    deliver(bed, 2, "id,colour", "A,blue", "A,green");

    assertThatThrownBy(bed.varve()::load).hasMessageContaining("2024-01-02.csv");
    assertThat(bed.histories()).containsExactly(entry("A", "red[1,)"));
  }

  @Test
  void skippingASnapshotSkipsNoChangesOfItsDay() throws IOException {
    Bed bed = Bed.of(DATED + "changes: {path: changes.csv}");
    deliver(bed, 2, "id,colour");
    Files.write(bed.folder().resolve("changes.csv"), List.of("id,colour", "A,red"));
    bed.varve().load(Bed.on(2).withSkip(Set.of(LocalDate.of(2024, 1, 2))));

    assertThat(bed.histories()).containsExactly(entry("A", "red[2,)"));
  }

  @Test
  void snapshotsBeforeARefusedOneAreLoadedAndItCanBeSkipped() throws IOException {
    Bed bed = Bed.of(DATED);
    deliver(bed, 1, "id,colour", "A,red");
    deliver(bed, 2, "id,colour");
    assertThatThrownBy(bed.varve()::load)
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("2024-01-02.csv", "empty");
    assertThat(bed.histories()).containsExactly(entry("A", "red[1,)"));

    bed.varve().load(LoadOptions.DEFAULT.withSkip(Set.of(LocalDate.of(2024, 1, 2))));
    deliver(bed, 3, "id,colour", "A,blue");
    deliver(bed, 4, "no header here");
    assertThatThrownBy(bed.varve()::load).hasMessageContaining("2024-01-04.csv");
    assertThat(bed.histories()).containsExactly(entry("A", "red[1,3) blue[3,)"));
  }
}
