package dev.varve.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.InvalidJobException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings {@code timelines}, {@code joined} and {@code depends_on}. */
class TimelineSettingsTest {

  private static Job parse(String settings) {
    return JobFile.parse("shop", "{key: id, target: {path: dim}, " + settings + "}", "/jobs");
  }

  @Test
  void readsRanges() {
    assertThat(parse("timelines: {path: hr.csv, from: a, to: b, end: inclusive}").sources())
        .map(Source::ranges)
        .containsExactly(new Source.Ranges("a", "b", Layout.End.INCLUSIVE));
  }

  @Test
  void readsEverySpellingOfAJoin() {
    Job job =
        parse(
            """
            joined: {base: ../product.yml, with: [
              erp,
              {job: category, by: {category: code}, columns: [a, {b: c}], surrogate_key: k},
              {job: brand.yaml, by: brand, columns: []}]},
            depends_on: [erp, "{job}_raw"]""");

    assertThat(job.joined())
        .isEqualTo(
            new Join(
                "/product.yml",
                List.of(
                    new Join.Partner("/jobs/erp.yaml", Map.of(), null, null),
                    new Join.Partner(
                        "/jobs/category.yaml",
                        Map.of("category", "code"),
                        Map.of("a", "a", "b", "c"),
                        "k"),
                    new Join.Partner(
                        "/jobs/brand.yaml", Map.of("brand", "brand"), Map.of(), null))));
    assertThat(job.upstream()).hasSize(5).endsWith("/jobs/shop_raw.yaml");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timelines: {path: a}                              | timelines needs from
          timelines: {from: a, to: A}                       | timelines.to is the same column
          timelines: {from: a, end: inclusive}              | timelines.end says whether
          timelines: {from: a, to: b, end: open}            | one of exclusive, inclusive
          timelines: {from: a, effective_at: b}             | unknown setting "timelines.effective_at"
          timelines: {from: a, path: dim}                   | target
          snapshots: {path: a, from: b}                     | unknown setting "snapshots.from"
          timelines: {from: a}, changes: {path: a}          | timelines gives each member
          joined: {base: a, with: b}, snapshots: {path: a}  | joined gives each member
          joined: {base: a, with: b}, timelines: {from: a}  | joined gives each member
          joined: {with: b}                                 | joined.base is missing
          joined: {base: a}                                 | joined needs with
          joined: {base: a, with: [{by: c}]}                | joined.with.job is missing
          joined: {base: a, with: [{job: b, column: c}]}    | Did you mean "columns"
          joined: {base: a, with: b}, type: 3               | takes type 1, 2 or 6
          joined: {base: a, with: b}, columns: {c: fixed}   | no role 0, 3 or fixed
          joined: {base: a, with: b}, bad_rows: quarantine  | takes no quarantine
          depends_on: "a, b"                                | needs brackets
          """)
  void refuses(String settings, String message) {
    assertThatThrownBy(() -> parse(settings))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aJoinedJobTakesOnlyTheSharedSettingsThatSuitIt(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve(JobFile.DEFAULTS),
        "{key: id, target: {path: dim}, snapshots: {path: in}, bad_rows: quarantine, columns: {a: 0, b: 1}}");
    Path file = Files.writeString(folder.resolve("j.yaml"), "joined: {base: a, with: b}");

    Job job = JobFile.read(file.toString(), new Configuration());

    assertThat(job.sources()).isEmpty();
    assertThat(job.badRows()).isEqualTo(Job.BadRows.REFUSE);
    assertThat(job.columns()).containsOnlyKeys("b");
  }
}
