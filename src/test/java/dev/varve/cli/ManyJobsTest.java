package dev.varve.cli;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands other than load that take folders. */
class ManyJobsTest {
  private final Path folder = TestSpark.scratch();

  private Path job(String name, String settings) throws IOException {
    return Files.writeString(
        folder.resolve(name + ".yaml"), "{target: {path: %s}, %s}".formatted(name, settings));
  }

  @Test
  void aWrongFileStopsNoOtherJob() throws IOException {
    job("a", "kye: id");
    job("b", "key: id, depends_on: missing");
    assertThat(varve("loads", folder).expect(2).err())
        .contains("kye", "b has no loads yet.", "1 of 2 jobs done. Not done: a");
    assertThat(varve("loads", folder.resolve("b.yaml")).expect(0).err())
        .isEqualTo("b has no loads yet.\n");
  }

  @Test
  @Tag("ci")
  void eachJobsOutputSaysWhoseItIs() throws IOException {
    job("absent", "key: id");
    Path present = job("present", "key: id, layout: {time: date}");
    SPARK
        .sql("SELECT 1 id, current_date valid_from, date(null) valid_to, true is_current")
        .write()
        .format("delta")
        .save(folder.resolve("present").toString());
    Ran audit = varve("audit", folder, "--json").expect(3);
    assertThat(audit.fields("dimension", "sound")).containsExactly("present true");
    assertThat(audit.err()).contains("absent: refused: ", "present has no column surrogate_key");
    varve("adopt", present).expect(0);
    assertThat(varve("loads", folder).expect(0).out()).startsWith("present:\nload ");
    assertThat(varve("loads", present).expect(0).out()).startsWith("load ");
  }
}
