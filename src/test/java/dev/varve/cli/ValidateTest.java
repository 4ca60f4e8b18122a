package dev.varve.cli;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Varve;
import dev.varve.internal.jobs.JobFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValidateTest {
  @TempDir Path folder;

  private void job(String name, String settings) throws IOException {
    String target = settings.contains("target:") ? "" : "target: {path: %s}, ".formatted(name);
    Files.writeString(folder.resolve(name + ".yaml"), "{key: id, " + target + settings + "}");
  }

  @Test
  void everyFaultyFileIsReportedOnce() throws IOException {
    Map<String, String> expected = new TreeMap<>();
    for (String line :
        """
        fine      | snapshots: {path: in.csv, options: {sep: ;}, where: "exists(a, x -> my.f(x))"} |
        database  | snapshots: {jdbc: {url: "jdbc:none:none", query: "odd(sql)"}}       |
        folder    | snapshots: {path: in, options: {mergeSchema: true}}                 |
        rich      | snapshots: {query: "SELECT count(*), current_date, extract(YEAR FROM d), trim(a), grouping_id(), rank() OVER (ORDER BY a) FROM t GROUP BY CUBE(a);"} |
        setting   | tyep: 2                                                             | tyep
        needs_bad | joined: {base: setting, with: fine}                                 |
        where     | snapshots: {path: in, where: "a >"}                                 | snapshots.where is not valid
        select    | snapshots: {path: in, select: {a: "upper(trimm(a))"}}               | no function trimm.
        deletes   | changes: {path: in, delete_when: "a IN (SELECT lowr(b) FROM t)"}    | no function lowr.
        previous  | changes: {path: in, previous_key: {di: old}}                        | no key column
        command   | snapshots: {query: DROP TABLE t}                                    | snapshots.query is not valid
        with      | snapshots: {query: "WITH w AS (SELECT nvll(a) FROM t) TABLE w"}     | no function nvll.
        table     | snapshots: {table: a b}                                             | snapshots.table is not valid
        format    | snapshots: {path: in, format: xlsx}                                 | xlsx is unknown
        option    | snapshots: {path: "{date}.csv.gz", options: {seperator: x}}         | options.seperator
        delta     | snapshots: {path: in, format: delta, options: {versionAsOf: 1}}     | not apply to a Delta table
        twin      | target: {path: fine}                                                | the same target
        cycle     | depends_on: loop                                                    | cycle -> loop -> cycle
        loop      | depends_on: cycle                                                   |
        orphan    | depends_on: gone                                                    | gone.yaml
        by        | joined: {base: fine, with: [{job: rich, by: {a: b}}]}               | by must pair
        zone      | joined: {base: fine, with: rich}, timezone: CET, layout: {time: date} | has the timezone
        """
            .lines()
            .toList()) {
      String[] cells = line.split(" *\\| *", -1);
      job(cells[0], cells[1]);
      if (!cells[2].isEmpty()) {
        expected.put(cells[0], cells[2]);
      }
    }
    Map<String, String> found = new TreeMap<>();
    Varve.validate(SPARK, List.of(folder.toString()))
        .forEach((file, fault) -> found.put(JobFiles.name(file), fault.getMessage()));
    assertThat(found).containsOnlyKeys(expected.keySet());
    expected.forEach((name, fault) -> assertThat(found.get(name)).contains(fault));

    Ran ran = varve("validate", folder).expect(2);
    assertThat(ran.out()).isEqualTo("Faults in 16 of 22 job files.\n");
    assertThat(ran.err()).contains("select.yaml: snapshots.select.a is not valid");
    assertThat(folder).isDirectoryNotContaining(path -> !JobFiles.isYaml(path.toString()));
  }

  @Test
  void theExamplesHaveNoFault() {
    assertThat(varve("validate", "jobs", "jobs/products", "jobs/two_systems").expect(0).out())
        .startsWith("No fault in ");
  }
}
