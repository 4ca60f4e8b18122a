package dev.varve.cli;

import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MaxAgeTest {
  private static final String GUARD = "guards: {max_age: 2 days}\n";

  private final Bed bed = Bed.of(Bed.CHANGES + GUARD);

  private Path job(String name, String settings) throws IOException {
    return bed.write(
        name + ".yaml", "key: id / target: {path: " + name + "} / " + GUARD + settings);
  }

  private static Ran load(Path job, int day) {
    return varve("load", job, "--json", "--as-of", Bed.day(day));
  }

  @Test
  void aFeedThatNeverBeganIsTooOld() throws IOException {
    Files.createDirectory(bed.folder().resolve("in"));
    Path job = job("dim", "changes: {path: in, format: csv, effective_at: at}");
    assertThat(varve("load", job).expect(3).err()).contains("no observation yet");
    varve("load", job, "--dry-run").expect(3);
    varve("load", job, "--force").expect(0);
  }

  @Tag("ci")
  @Test
  void oldChangesAreLoadedAndReportedBeforeTheRefusal() throws IOException {
    bed.write("in/1.csv", "id,colour,at / A,red,2024-01-01");
    Path job = job("dim", "changes: {path: in, effective_at: at}");
    varve("load", job, "--dry-run").expect(0);
    assertThat(load(job, 9).expect(3).fields("status")).containsExactly("loaded", "refused");
    load(job, 3).expect(0);

    bed.varve().erase(Map.of("id", "A"), List.of());
    assertThatThrownBy(() -> bed.changes(""))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("is from 2024-01-01");
  }

  @Tag("ci")
  @Test
  void anUnchangedExportAgesWithItsJoinsWhateverItHolds() throws IOException {
    bed.write("hr.csv", "id,colour,since / A,red,2024-01-01 / A,blue,2024-01-20");
    Path base = job("dim", "timelines: {path: hr.csv, from: since}");
    Path joined =
        job("joined", "joined: {base: dim, with: [{job: dim, columns: {colour: again}}]}");
    load(base, 2).expect(0);
    load(joined, 4).expect(0);
    assertThat(load(joined, 5).expect(3).fields("status")).containsExactly("unchanged", "refused");
    assertThat(load(base, 20).expect(3).fields("status")).containsExactly("loaded", "refused");
  }
}
