package dev.varve.internal.init;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import dev.varve.Varve;
import dev.varve.job.Envelope;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class InitTest {

  private final Path folder = TestSpark.scratch();
  private final Path out = folder.resolve("shops.yaml");

  @Test
  void anUntidyFileGetsAJobThatLoadsAsItStands() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("my ${shops} [1].csv"),
            """
            Shops, by region;;;;;;;;;

            name;Shop No;zip;"rent: ""net\"\" #1";opened;due;valid_from;version;open;seen
            A;1;02134;10.50;2024-01-31;01/02/2024;x;1.1;true;2024-01-31 10:00:00
            B;20;10001;-0.25;;2024-02-30;x;1.10;FALSE;2024-01-31T10:00:00Z
            B;20;10001;-0.25;;2024-02-30;x;1.10;FALSE;2024-01-31T10:00:00Z
            C;3
            """);

    Job job = init(source);

    assertThat(job.key()).containsExactly("Shop No");
    assertThat(types(job))
        .isEqualTo(
            Map.of(
                "Shop No", "bigint",
                "rent: \"net\" #1", "decimal(18,2)",
                "opened", "date",
                "open", "boolean",
                "seen", "timestamp"));
    assertThat(Files.readString(out)).contains("line 7: the row has 2 cells");
    assertThat(varve("load", out, "--json").expect(0).fields("new", "quarantined"))
        .containsExactly("2 1");
    assertThat(varve("init", source, "--out", out).expect(2).err()).contains("exists already");
  }

  @Test
  void theKeyIsUniqueInEachSnapshotAndMayNeedSeveralColumnsAndNulls() throws IOException {
    Files.writeString(
        folder.resolve("2024-01-01.json"), "{\"a\": 1, \"b\": 1, \"price\": 0.5, \"note\": null}");
    Files.writeString(
        folder.resolve("2024-01-02.json"),
        """
        {"a": 1, "b": 1, "price": 1.5, "note": null}
        {"a": 1, "b": null, "price": 2.5}
        {"a": 2, "b": 1, "price": 3.5}
        """);

    Job job = init(folder.resolve("{date}.json"));

    assertThat(job.key()).containsExactly("a", "b");
    assertThat(job.allowNullKeys()).isTrue();
    assertThat(varve("load", out, "--dry-run", "--json").expect(0).fields("new", "changed"))
        .containsExactly("3 1");
  }

  @Test
  void aTableIsCheckedBeyondTheSample() {
    SPARK
        .range(25_000)
        .selectExpr("id % 24000 id", "id serial")
        .createOrReplaceTempView("init_source");

    assertThat(init("init_source").key()).containsExactly("serial");
  }

  @Test
  void rowNumbersAreNoKey() throws IOException {
    Path source = Files.writeString(folder.resolve("a.csv"), ",name,size\n0,a,1\n1,b,1\n");

    assertThat(init(source).key()).containsExactly("name");
    assertThat(varve("load", out, "--dry-run", "--json").expect(0).fields("new"))
        .containsExactly("2");
  }

  @Test
  void aSourceWithNoKeyGetsNoJob() throws IOException {
    Path source = Files.writeString(folder.resolve("a.csv"), "id,price\n1,1.50\n1,2.50\n");

    assertThat(varve("init", source, "--out", out).expect(3).err())
        .contains("tells its rows apart");
    assertThat(varve("init", "none.csv", "--out", out).expect(3).err())
        .contains("none.csv does not exist");
    assertThat(out).doesNotExist();
  }

  @Test
  void debeziumsEventsGetTheirEnvelope() {
    Job job = init(Path.of("jobs/data/debezium").toAbsolutePath());

    assertThat(job.key()).containsExactly("id");
    assertThat(job.snapshots()).isNull();
    assertThat(job.changes().envelope()).isEqualTo(Envelope.DEBEZIUM);
  }

  @Test
  void dmsFilesGetTheirEnvelopeOnceTheirColumnsHaveNames() {
    Path files = Path.of("jobs/data/dms").toAbsolutePath();
    assertThat(varve("init", files, "--out", out).expect(3).err()).contains("--option header=");

    varve("init", files, "--out", out, "--option", "header=at,id,city").expect(0);

    Job job = Varve.of(SPARK, out.toString()).job();
    assertThat(job.key()).containsExactly("id");
    assertThat(job.changes().envelope()).isEqualTo(Envelope.DMS);
    assertThat(job.changes().effectiveAt()).isEqualTo("at");
  }

  @Test
  void anExportWithRangesGetsTimelinesUnderTheMembersKey() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("hr.csv"),
            """
            employee_id,job_code,valid_from,valid_to
            1,J1,2024-01-01,2024-02-29
            1,J2,2024-03-01,9999-12-31
            2,J3,2024-01-15,2024-06-30
            """);

    Job job = init(source);

    assertThat(job.key()).containsExactly("employee_id");
    assertThat(job.timelines().ranges().end()).isEqualTo(Layout.End.INCLUSIVE);
    assertThat(varve("load", out, "--dry-run", "--json").expect(0).fields("new", "rows_read"))
        .containsExactly("2 3");
  }

  @Test
  void thingsWithAnIdAndTwoDatesStaySnapshotsUnlessTold() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("contracts.csv"),
            """
            contract_id,customer_id,start_date,end_date
            1,7,2023-01-01,2024-01-01
            2,7,2024-01-01,2025-01-01
            3,8,2024-01-01,
            """);

    Job job = init(source);

    assertThat(job.key()).containsExactly("contract_id");
    assertThat(job.timelines()).isNull();
    assertThat(Files.readString(out)).contains("--as timelines");
    Path other = folder.resolve("other.yaml");
    assertThat(varve("init", source, "--out", other, "--as", "target").expect(3).err())
        .contains("is no Delta table");
    assertThat(varve("init", source, "--out", other, "--key", "customer").expect(2).err())
        .contains("The nearest name is customer_id");
    assertThat(varve("init", source, "--out", other, "--as", "timelines").expect(0).out())
        .contains("key: [customer_id]", "end: exclusive");
  }

  private Job init(Object source) {
    varve("init", source, "--out", out).expect(0);
    return Varve.of(SPARK, out.toString()).job();
  }

  private static Map<String, String> types(Job job) {
    return job.types().entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, it -> it.getValue().type().simpleString()));
  }
}
