package dev.varve.internal.source;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.source.Folder.Read;
import dev.varve.job.JobFile;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

/** A folder's defaults may describe columns that only some of its jobs have. */
class SharedColumnsTest {

  private final Folder folder =
      new Folder()
          .file("a.csv", "code,n\nA,02\n")
          .file(
              JobFile.DEFAULTS,
              """
              target: {path: "{job}"}
              snapshots: {path: a.csv}
              columns: {email: 1, tier: {role: 6}, code: 1}
              types: {n: int, born: {type: date, format: dd/MM/yyyy}}
              """);

  @Test
  void aJobMayLackThemOrHaveOneAsItsKey() {
    assertThat(read("key: code").good()).containsExactly("A: 2");
    assertThat(read("key: [code]\ncolumns: {n: 1}\ntypes: {code: string}").good())
        .containsExactly("A: 2");
  }

  @Test
  void whatTheJobItselfNamesMustBeThere() {
    for (String own : List.of("columns: {email: 1}", "types: {born: date}")) {
      assertThatThrownBy(() -> read("key: code\n" + own))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("neither the source nor the table");
    }
  }

  private Read read(String job) {
    String path = folder.file("job.yaml", job).path("job.yaml");
    JobSources sources =
        new JobSources(SPARK, Folder.LOAD, JobFile.read(path, new Configuration()));
    return Folder.collect(
        sources.read(sources.pending(LoadOptions.DEFAULT, List.of()), Shape.NONE));
  }
}
