package dev.varve.cli;

import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Runs a copy of the examples in {@code jobs/}, and checks what their comments promise. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ExamplesTest {

  final Path jobs = TestSpark.scratch().resolve("jobs");

  @BeforeAll
  void loadAll() throws IOException {
    FileUtils.copyDirectory(new File("jobs"), jobs.toFile());
    loadEarlierDays();
    Ran all = varve("load", jobs, jobs.resolve("classic"), "--parallel", 2).expect(0);
    assertThat(all.err()).contains("13 of 13 jobs done.");
  }

  /** Here each example is loaded in one go. */
  void loadEarlierDays() throws IOException {}

  Ran show(String job) {
    return varve("show", jobs.resolve(job + ".yaml"), "--format", "json").expect(0);
  }

  @Test
  void customers() {
    assertThat(show("customers").fields("customer_id", "city", "tier", "valid_from", "valid_to"))
        .containsExactly(
            "1 Leeds silver 2025-01-01 2025-02-01",
            "1 York silver 2025-02-01 2025-03-01",
            "1 York gold 2025-03-01 null",
            "2 Lyon bronze 2025-01-01 null",
            "3 Porto gold 2025-01-01 null",
            "4 Brno bronze 2025-01-01 2025-02-01",
            "4 Graz bronze 2025-03-01 null",
            "5 Malmö bronze 2025-02-01 null");
  }

  @Test
  void debezium() {
    Ran rows = show("debezium");
    assertThat(rows.fields("id", "owner", "plan", "valid_from", "valid_to"))
        .containsExactly(
            "1 Ada free 2025-08-01T09:00:00Z 2025-08-03T09:00:00Z",
            "1 Ada team 2025-08-03T09:00:00Z 2025-08-05T09:00:00Z",
            "1 Ada business 2025-08-05T09:00:00Z null",
            "2 Bo team 2025-08-01T09:00:00Z 2025-08-06T09:00:00Z",
            "3 Chen team 2025-08-02T09:00:00Z null");
    assertThat(rows.out()).doesNotContain("\"op\"", "lsn", "envelope");
  }

  @Test
  void dms() {
    Ran rows = show("dms");
    assertThat(rows.fields("id", "city", "valid_from", "valid_to"))
        .containsExactly(
            "1 Leeds 2025-08-01T06:00:00Z 2025-08-02T09:30:00Z",
            "1 York 2025-08-02T09:30:00Z null",
            "2 Lyon 2025-08-01T06:00:00Z 2025-08-02T09:31:00Z");
    assertThat(rows.out()).doesNotContain("\"Op\"", "changed_at", "envelope");
  }

  @Test
  void regional() {
    assertThat(show("regional").fields("store_id", "region", "valid_from", "valid_to"))
        .containsExactly(
            "1 north 2025-08-01 null",
            "2 north 2025-08-01 2025-08-02",
            "2 south 2025-08-02 null",
            "3 south 2025-08-01 null",
            "4 south 2025-08-01 null",
            "5 west 2025-08-01 2025-08-03");
  }

  @Test
  void employees() {
    assertThat(show("employees").fields("name", "grade", "office", "valid_from", "valid_to"))
        .containsExactly(
            "Ada junior Leeds 2024-01-01 2025-04-01",
            "Ada senior Leeds 2025-04-01 null",
            "Bo junior Lyon 2024-06-01 null",
            "Bo junior Porto 2025-05-01 2025-05-01",
            "Chen senior Graz 2023-09-01 2025-02-01",
            "Dara junior Brno 2025-07-01 null");
    assertThat(varve("loads", jobs.resolve("employees.yaml"), "--json").expect(0).fields("held"))
        .containsExactly("0", "1");
  }

  @Test
  void effectiveDates() {
    Ran rows = show("classic/effective_dates");
    assertThat(rows.fields("name", "state", "begin_date", "end_date"))
        .containsExactly(
            "Ada Brandt NY 2025-08-01 2025-08-05",
            "Ada Brandt TX 2025-08-05 null",
            "Dara Silva CA 2025-08-01 null");
    assertThat(rows.fields("customer_key")).containsExactlyInAnyOrder("1", "2", "3");
    assertThat(rows.out()).doesNotContain("is_current");
  }

  @Test
  void hashAndFlag() {
    assertThat(show("classic/hash_and_flag").fields("emp_id", "role", "sal", "flag", "operation"))
        .containsExactly(
            "1 analyst 5000 N insert",
            "1 analyst 5500 Y update",
            "2 AB 1 N insert",
            "2 A B1 Y update",
            "3 manager 7000 Y insert");
  }

  @Test
  void mixedTypes() {
    assertThat(show("classic/mixed_types").fields("location", "email", "valid_from", "valid_to"))
        .containsExactly(
            "Leeds null 2025-08-01 2025-08-03",
            "York null 2025-08-04 null",
            "Lyon bo@example.org 2025-08-01 2025-08-03",
            "Nice bo@example.org 2025-08-04 null");
  }

  @Test
  void previousValue() {
    assertThat(show("classic/previous_value").fields("emp_id", "name", "branch", "previous_branch"))
        .containsExactly(
            "101 Ada Haddad West North",
            "102 Bo Okafor South null",
            "103 Chen Silva East null",
            "104 Dara Novak North null");
  }

  @Test
  void overwrite() {
    Ran rows = show("classic/overwrite");
    assertThat(rows.fields("sku", "price", "valid_from"))
        .containsExactly("A1 22.5 2025-08-01T00:00:00Z", "B2 31.0 2025-08-01T00:00:00Z");
    assertThat(rows.fields("surrogate_key")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void slowlyGrowing() {
    assertThat(show("classic/slowly_growing").fields("country", "is_current"))
        .containsExactly("France true", "Portugal true", "Sweden true");
  }

  @Test
  void hybrid() {
    assertThat(show("classic/hybrid").fields("tier", "current_tier", "is_current"))
        .containsExactly("gold silver false", "silver silver true");
  }

  @Test
  void staticCalendar() {
    Path job = jobs.resolve("classic/static.yaml");
    Path longer = jobs.resolve("classic/data/static/longer.csv");

    assertThat(varve("load", job, "--json").expect(0).fields("status"))
        .isEqualTo(List.of("unchanged"));
    varve("load", job, "--source", longer).expect(3);
    varve("load", job, "--source", longer, "--force").expect(0);

    assertThat(show("classic/static").fields("day"))
        .containsExactly("2025-08-01", "2025-08-02", "2025-08-03");
  }
}
