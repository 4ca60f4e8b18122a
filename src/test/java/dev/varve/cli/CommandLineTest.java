package dev.varve.cli;

import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import dev.varve.cli.command.Arguments;
import dev.varve.cli.command.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {

  private final Path folder = TestSpark.scratch();

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }

  private void writeDefaults() throws IOException {
    write(
        "_defaults.yaml",
        "key: id\ntarget: {path: 'lake/{job}'}\nsnapshots: {path: 'in/{job}-{date}.csv'}");
  }

  @Test
  void helpAndVersion() {
    assertThat(varve("--help").expect(0).out()).contains("load ", "show ", "Exit status");
    assertThat(varve("load", "--help").expect(0).out()).contains("JOB...", "--as-of TIME");
    assertThat(varve("help", "show").expect(0).out()).contains("--key COLUMN=VALUE");
    assertThat(varve("--version").expect(0).out()).containsPattern("^varve \\d+\\.\\d+");
    assertThat(varve().expect(2).err()).contains("Usage");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lod jobs                                     | Did you mean "load"?
          load                                         | Missing argument JOB
          load jobs --dryrun                           | Did you mean --dry-run?
          load jobs --dry-run=false                    | --dry-run
          load jobs --report --dry-run                 | --report needs a value
          load jobs --report target/other.yaml         | not a job file
          load jobs --parallel 0                       | at least 1
          load jobs/customers.yaml --as-of 03/04/2025  | a date such as
          load jobs/customers.yaml --skip 2025-02-30   | a date such as
          load nowhere.yaml                            | Cannot open the job file nowhere.yaml
          load src                                     | holds no job file
          show jobs                                    | is a folder
          show jobs/customers.yaml --key 7             | must be COLUMN=VALUE
          show jobs/customers.yaml --format xml        | table, csv or json
          """)
  void wrongArgumentsAreExplained(String words, String message) {
    Ran ran = varve((Object[]) words.split(" ")).expect(2);
    assertThat(ran.err()).contains(message).doesNotContain("\tat ");
    assertThat(ran.out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "2025-07-01, 2025-06-30T22:00:00Z",
    "20250701, 2025-06-30T22:00:00Z",
    "2025-07-01 09:30, 2025-07-01T07:30:00Z",
    "2025-07-01T09:30:00+00:00, 2025-07-01T09:30:00Z"
  })
  void aTimeLiesInTheJobsZoneUnlessItHasAnOffset(String typed, Instant meant) {
    Option at = Option.value("at", "TIME", "");
    assertThat(Arguments.NONE.with(at, typed).time(at, ZoneId.of("Europe/Berlin"))).contains(meant);
  }

  @Test
  void everyJobIsCheckedBeforeAnyLoads() throws IOException {
    writeDefaults();
    write("in/a-2025-01-01.csv", "id,colour\n1,red\n");
    write("a.yaml", "");
    write("b.yaml", "tipe: 1");
    write("c.yml", "target: {path: ./lake/a/}");
    write("d.yaml", "snapshots: null");
    Path report = write("report.jsonl", "last night's");

    Ran ran = varve("load", folder, "--json", "--report", report).expect(2);

    assertThat(ran.err()).contains("b.yaml, line 1", "have the same target", "nothing to read");
    assertThat(ran.fields("dimension", "status"))
        .containsExactly("b failed", "c failed", "d failed");
    assertThat(report).hasContent(ran.out());
    assertThat(folder.resolve("lake")).doesNotExist();
  }

  @Test
  void aDimensionFromDryRunToHistory() throws IOException {
    writeDefaults();
    write("in/bad-2025-01-01.csv", "id,colour\n1,red\n1,blue\n");
    write("in/good-2025-01-01.csv", "id,colour\n1,red\n2,grün\n");
    write("in/good-2025-01-02.csv", "id,colour\n");
    write("in/good-2025-01-03.csv", "id,colour\n1,blue\n2,grün\n");
    write("bad.yaml", "");
    Path job = write("good.yaml", "timezone: Europe/Berlin");

    assertThat(varve("load", job, "--dry-run", "--as-of", "2025-01-01").expect(0).out())
        .contains("would load good-2025-01-01.csv as of 2025-01-01", "2 rows read: 2 new", "grün");
    assertThat(folder.resolve("lake/good/_delta_log")).doesNotExist();

    // One job is refused outright, the other at its second file.
    Path report = folder.resolve("reports/tonight.jsonl");
    Ran both = varve("load", folder, "--report", report).expect(3);
    assertThat(both.out()).contains("good: loaded good-2025-01-01.csv");
    assertThat(both.err()).contains("bad: refused", "Not done: bad, good").doesNotContain("\tat ");
    Ran written = new Ran(0, Files.readString(report), "");
    assertThat(written.fields("dimension", "status", "load_id", "new"))
        .containsExactly("bad refused null 0", "good loaded 1 2", "good refused null 0");
    assertThat(written.json())
        .allSatisfy(
            line ->
                assertThat(String.join(" ", (Iterable<String>) line::fieldNames))
                    .isEqualTo(
                        "dimension load_id status as_of rows_read new changed overwritten closed"
                            + " returned unchanged moved quarantined held delta_version seconds error"
                            + " warnings"));

    assertThat(varve("load", job, "--skip", "2025-01-02").expect(0).out())
        .contains("1 changed, 1 unchanged", "changes by column: colour 1");

    Ran then = varve("show", job, "--key", "id=1", "--at", "2025-01-02", "--format", "json");
    assertThat(then.expect(0).fields("colour", "valid_from", "valid_to"))
        .containsExactly("red 2025-01-01T00:00:00+01:00 2025-01-03T00:00:00+01:00");
    assertThat(varve("loads", job).expect(0).out()).contains("skipped good-2025-01-02.csv");
    assertThat(varve("loads", job, "--json").expect(0).fields("load_id", "action", "new"))
        .contains("1 load 2");
  }

  @Test
  void aFailureShowsNoPasswordEvenWhenVerbose() throws IOException {
    Path job =
        write(
            "db.yaml",
            """
            key: id
            target: {path: dim}
            snapshots:
              jdbc:
                url: jdbc:nodriver:shop;password=hunter2
                driver: no.such.Driver.hunter2
                dbtable: t
            """);

    Ran ran = varve("load", job, "--verbose", "--json");

    assertThat(ran.status()).isNotZero();
    assertThat(ran.err()).contains("no.such.Driver.***", "\tat ");
    assertThat(ran.out() + ran.err()).doesNotContain("hunter2");
  }
}
