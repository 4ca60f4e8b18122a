package dev.varve.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.UnknownRow;
import dev.varve.model.InvalidJobException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The unknown member, ignored deletes and the limit on age, as a job file gives them. */
class SmallSettingsTest {
  private static final String JOB = "key: id\ntarget: {path: dim}\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          unknown_member: {key: 1}                           | 0 or a negative whole number
          unknown_member: {values: {name: [a]}}              | takes a single value
          unknown_member: -1                                 | such as {key: -1}
          unknown_member: {values: {Valid_To: x}}            | Varve fills itself
          unknown_member: {values: {a: x}};columns: {A: ignore} | has the role ignore
          guards: {max_age: 2}                               | such as 2 days
          layout: {loaded_at: valid_to}                      | two columns
          deletes: ignore;timelines: {from: since}           | does not suit timelines
          deletes: ignore;joined: {base: a, with: [b]}       | does not suit a joined
          """)
  void refuses(String settings, String why) {
    assertThatThrownBy(() -> JobFile.parse("dim", JOB + settings.replace(';', '\n'), "/"))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining(why);
  }

  @Test
  void whatAFolderSharesNeedNotSuitEveryJob(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("_defaults.yaml"),
        "deletes: ignore\nunknown_member: {key: 0, values: {name: Unknown, size: 0, city: '?'}}");
    Path file =
        Files.writeString(
            folder.resolve("dim.yaml"),
            JOB
                + "timelines: {from: since}\ncolumns: {name: ignore}\nunknown_member: {values: {size: null, note: ''}}");
    Job job = JobFile.read(file.toString(), new Configuration());
    assertThat(job.deletes()).isEqualTo(Job.Deletes.CLOSE);

    Shape shape =
        new Shape(StructType.fromDDL("id int"), StructType.fromDDL("size int, city string"));
    assertThat(UnknownRow.of(job, shape, false))
        .contains(new UnknownRow(0, Map.of("city", "?", "note", "")));
  }
}
