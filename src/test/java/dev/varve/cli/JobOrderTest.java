package dev.varve.cli;

import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The order of a run's jobs. Their source is an empty folder of changes, so none commits. */
class JobOrderTest {

  private static final String REFUSED = "changes: {path: missing.csv}";

  private final Path root = TestSpark.scratch();
  private final Path jobs = root.resolve("jobs");

  @BeforeEach
  void shareSettings() throws IOException {
    Files.createDirectories(jobs.resolve("empty"));
    job("_defaults.yaml", "key: id", "target: {path: 'dim/{job}'}", "changes: {path: empty}");
  }

  private Path job(String file, String... lines) throws IOException {
    return Files.writeString(
        jobs.resolve(file), lines.length == 0 ? "type: 2" : String.join("\n", lines));
  }

  private static List<String> order(Object... words) {
    return varve(words).expect(0).fields("dimension");
  }

  @Test
  void aJobWaitsForThoseItNamesHoweverTheyAreSpelled() throws IOException {
    Files.createSymbolicLink(root.resolve("link"), jobs);
    job("a.yaml", "depends_on: [d]");
    job("b.yaml");
    job("c.yaml", "depends_on: ../link/empty/../e.yaml");
    job("d.yml", "depends_on: c");
    job("e.yaml");
    job("f.yaml");

    assertThat(order("load", jobs, "--json")).containsExactly("b", "e", "c", "d", "a", "f");
    assertThat(order("load", jobs, "--json", "--parallel", 6))
        .hasSize(6)
        .containsSubsequence("e", "c", "d", "a");
  }

  @Test
  void aJobOutsideTheRunOrdersOthersButIsNotLoaded() throws IOException {
    job("b.yaml", "depends_on: c", REFUSED);

    assertThat(order("load", job("a.yaml", "depends_on: b"), job("c.yaml"), "--json"))
        .containsExactly("c", "a");
  }

  @Test
  void aFailureStopsOnlyTheJobsThatNeedIt() throws IOException {
    job("a.yaml", "depends_on: b");
    job("b.yaml", "joined: {base: d, with: [c]}");
    job("c.yaml", REFUSED);
    job("d.yaml");
    Path report = root.resolve("report.json");

    Ran ran = varve("load", jobs, "--json", "--report", report).expect(3);

    assertThat(ran.fields("dimension", "status"))
        .containsExactly("c refused", "a passed_over", "b passed_over", "d unchanged");
    assertThat(ran.err())
        .contains("a: passed over: it needs c, which", "1 of 4 jobs done. Not done: a, b, c");
    assertThat(report).hasContent(ran.out());
  }

  @Test
  void cyclesAndMissingFilesStopTheRunBeforeItStarts() throws IOException {
    job("a.yaml", "depends_on: b");
    job("b.yaml", "depends_on: c");
    job("c.yaml", "joined: {base: f, with: b}");
    job("d.yaml", "depends_on: d");
    job("e.yaml", "depends_on: nowhere");
    job("f.yaml");

    Ran ran = varve("load", jobs, "--json").expect(2);

    assertThat(ran.fields("status")).containsOnly("failed").hasSize(3);
    assertThat(ran.err())
        .contains("cycle: b -> c -> b.", "cycle: d -> d.", "e needs a job", "nowhere.yaml");
  }

  @Test
  void theJobsThatTheDefaultsPutFirstWaitForNone() throws IOException {
    job("_defaults.yml", "depends_on: [y, z]");
    job("a.yaml");
    job("y.yml");
    job("z.yaml");

    assertThat(order("load", jobs, "--json")).containsExactly("y", "z", "a");
  }
}
