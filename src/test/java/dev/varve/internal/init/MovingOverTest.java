package dev.varve.internal.init;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import dev.varve.Varve;
import dev.varve.cli.Ran;
import dev.varve.job.JobFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * From another tool's damaged table to a first load, with nothing added to the job but a source.
 */
@Tag("ci")
class MovingOverTest {

  /** Undamaged members, which most of a real table's are. */
  private static final int SOUND = 40;

  private final Path folder = TestSpark.scratch();
  private final Path table = folder.resolve("dim_customer");
  private final Path job = folder.resolve("customers.yaml");

  /** C2's versions overlap, C3 has two current ones, and C4's row is doubled. */
  @Test
  void aHandMergedTableMovesAsTheManualSaysAndThenTakesTimelines() throws IOException {
    save(
        rows(
            "customer_key int, customer_id string, name string, city string, eff_from date, eff_to date, curr_flag string, version int, row_hash string, batch_id int, etl_updated_at timestamp",
            """
            -1,N/A,Unknown,,1900-01-01,9999-12-31,Y,1,,,
            1,C1,Ann,Oslo,2024-01-01,2024-01-31,N,1,a1b2c3d4,1,2024-02-01T02:00:00Z
            2,C2,Bo,Oslo,2024-01-01,2024-03-15,N,1,b1b2c3d4,1,2024-03-16T02:00:00Z
            3,C3,Cy,Bern,2024-01-01,9999-12-31,Y,1,c1b2c3d4,1,2024-01-01T02:00:00Z
            4,C4,Di,Riga,2024-01-01,9999-12-31,Y,1,d1b2c3d4,1,2024-01-01T02:00:00Z
            5,C1,Ann,Rome,2024-02-01,9999-12-31,Y,2,f1b2c3d4,2,2024-02-01T02:00:00Z
            6,C2,Bo,Riga,2024-03-01,9999-12-31,Y,2,11b2c3d4,3,2024-03-01T02:00:00Z
            7,C3,Cy,Oslo,2024-03-01,9999-12-31,Y,2,21b2c3d4,3,2024-03-01T02:00:00Z
            8,C4,Di,Riga,2024-01-01,9999-12-31,Y,1,d1b2c3d4,3,2024-03-01T02:00:00Z
            """
                + sound(
                    "%d,C%<d,N%<d,Oslo,2024-01-01,9999-12-31,Y,1,%<08x,1,2024-01-01T02:00:00Z")));
    export(
        "2024-04-01",
        "customer_id,name,city\nC1,Ann,Rome\nC2,Bo,Riga\nC3,Cy,Oslo\nC4,Di,Riga\n"
            + sound("C%d,N%<d,Oslo"));

    String proposed = shown("init dim_customer --out customers.yaml").expect(0).out();
    Files.writeString(job, "snapshots: {path: 'exports/{date}.csv'}\n", APPEND);
    shown("audit customers.yaml").expect(3);
    shown("adopt customers.yaml --repair --dry-run --out mended.csv").expect(0);

    FileUtils.copyDirectory(table.toFile(), folder.resolve("trial").toFile());
    Files.writeString(
        folder.resolve("trial.yaml"), Files.readString(job).replace("dim_customer", "trial"));
    shown("adopt trial.yaml --repair").expect(0);
    shown("load trial.yaml").expect(0);
    assertThat(shown("diff trial.yaml --against customers.yaml --by-day").expect(3).out())
        .contains("damaged", "C2", "C3", "C4")
        .doesNotContain("C1");

    shown("adopt customers.yaml --repair").expect(0);
    shown("load customers.yaml").expect(0);

    assertThat(stored().count()).isEqualTo(9 + SOUND);
    assertThat(show("customer_key < 10 AND curr_flag = 'Y'", "customer_key", "city"))
        .containsExactly("-1 null", "5 Rome", "6 Riga", "7 Oslo", "8 Riga");
    assertThat(show("customer_key IN (2, 3)", "customer_key", "eff_to"))
        .containsExactly("2 2024-02-29", "3 2024-02-29");

    Files.writeString(
        folder.resolve("history.csv"),
        """
        customer_id,name,city,since
        C1,Ann,Oslo,2024-01-01
        C1,Ann,Rome,2024-02-10
        C2,Bo,Oslo,2024-01-01
        C2,Bo,Riga,2024-03-01
        """);
    Files.writeString(job, proposed + "timelines: {path: history.csv, from: since}\n");

    assertThat(varve("load", job, "--json").expect(0).fields("moved", "unchanged"))
        .containsExactly("1 2");
    assertThat(show("customer_id = 'C1'", "customer_key", "eff_from", "eff_to"))
        .containsExactly("1 2024-01-01 2024-02-09", "5 2024-02-10 9999-12-31");
    assertThat(stored().count()).isEqualTo(9 + SOUND);
  }

  /**
   * 2 has two open versions, 3's row is doubled, those of 4 and 6 overlap, and 5 has been deleted.
   */
  @Test
  void aDbtSnapshotKeepsItsDeletedMembersCurrent() throws IOException {
    // As dbt-spark writes it under the timestamp strategy, with hard deletes ignored.
    save(
        rows(
                "id int, city string, updated_at timestamp, until timestamp",
                """
                1,Oslo,2024-01-01T09:00:00Z,2024-02-01T10:30:00Z
                1,Rome,2024-02-01T10:30:00Z,
                2,Oslo,2024-01-02T09:00:00Z,
                2,Riga,2024-03-01T08:00:00Z,
                3,Bern,2024-01-03T09:00:00Z,
                3,Bern,2024-01-03T09:00:00Z,
                4,Riga,2024-01-04T09:00:00Z,2024-03-09T09:00:00Z
                4,Bern,2024-03-02T09:00:00Z,
                5,Rome,2024-01-05T09:00:00Z,
                6,Rome,2024-01-06T09:00:00Z,
                6,Oslo,2024-02-06T09:00:00Z,2024-02-07T09:00:00Z
                """
                    + sound("%d,Oslo,2024-01-01T09:00:00Z,"))
            .selectExpr(
                "id",
                "city",
                "updated_at",
                "md5(concat_ws('|', cast(id AS string), cast(updated_at AS string))) AS dbt_scd_id",
                "updated_at AS dbt_updated_at",
                "updated_at AS dbt_valid_from",
                "until AS dbt_valid_to"));
    export(
        "2024-04-01",
        """
        id,city,updated_at
        1,Rome,2024-02-01T10:30:00Z
        2,Riga,2024-03-01T08:00:00Z
        3,Bern,2024-01-03T09:00:00Z
        4,Bern,2024-03-02T09:00:00Z
        """
            + sound("%d,Oslo,2024-01-01T09:00:00Z"));

    String proposed = varve("init", table, "--out", job).expect(0).out() + "\n";
    Files.writeString(
        job, proposed.replaceAll("(?m)^# (snapshots:|  path:|  effective_at:)", "$1"));
    varve("adopt", job, "--repair").expect(0);

    assertThat(varve("load", job, "--json").expect(0).fields("new", "changed", "closed"))
        .containsExactly("0 0 0");
    assertThat(stored().count()).isEqualTo(11 + SOUND);

    assertThat(
            varve("init", table, "--out", folder.resolve("copy.yaml"), "--as", "timelines")
                .expect(0)
                .out())
        .contains(
            "key: [id]",
            "from: dbt_valid_from",
            "source_surrogate_key: ignore",
            "source__hash: ignore");
  }

  @Test
  void dbtsDeleteRecordsAreGapsInTimelines() throws IOException {
    Path history =
        Files.writeString(
            folder.resolve("history.csv"),
            """
            id,dbt_valid_from,dbt_valid_to,dbt_is_deleted
            1,2024-01-01,2024-02-01,
            1,2024-02-01,,True
            2,2024-01-01,,False
            """);
    varve("init", history, "--out", job, "--as", "timelines").expect(0);
    varve("load", job).expect(0);
    assertThat(
            Varve.of(SPARK, JobFile.parse("customers", Files.readString(job), folder.toString()))
                .audit()
                .current())
        .isOne();
  }

  @Test
  void aCatalogTableWithoutDatesIsASourceUnlessTold() {
    rows("product_sk int, sku string, name string, etl_batch int", "1,A,a,1\n2,B,b,1\n3,B,b,2")
        .write()
        .format("delta")
        .option("path", table.toString())
        .saveAsTable("moving_products");

    assertThat(
            varve("init", "moving_products", "--out", folder.resolve("source.yaml"))
                .expect(0)
                .out())
        .contains("snapshots:\n  table: moving_products");
    assertThat(varve("init", table, "--out", folder.resolve("path.yaml")).expect(0).out())
        .contains("snapshots:\n  path: dim_customer");
    assertThat(varve("init", "moving_products", "--out", job, "--as", "target").expect(0).out())
        .contains("key: [sku]", "target:\n  table: moving_products", "surrogate_key: product_sk");
    assertThat(varve("adopt", job, "--repair", "--dry-run").expect(0).out())
        .contains("Would mend 1 row");
  }

  /** Runs a command that the manual has, on the files of this test. */
  private Ran shown(String command) throws IOException {
    assertThat(Files.readAllLines(Path.of("docs/moving-over.md"))).contains("varve " + command);
    return varve(
        Stream.of(command.split(" "))
            .map(word -> word.matches("dim_.*|.*\\..*") ? folder.resolve(word) : word)
            .toArray());
  }

  private static String sound(String row) {
    return IntStream.range(100, 100 + SOUND)
        .mapToObj(id -> row.formatted(id) + "\n")
        .collect(joining());
  }

  private void save(Dataset<Row> rows) {
    rows.write().format("delta").save(table.toString());
  }

  private void export(String date, String text) throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("exports")).resolve(date + ".csv"), text);
  }

  private Dataset<Row> stored() {
    return SPARK.read().format("delta").load(table.toString());
  }

  private List<String> show(String where, String... columns) {
    return stored().where(where).selectExpr(columns).collectAsList().stream()
        .map(it -> it.mkString(" "))
        .sorted()
        .toList();
  }

  private static Dataset<Row> rows(String columns, String rows) {
    Dataset<String> lines = SPARK.createDataset(rows.lines().toList(), Encoders.STRING());
    return SPARK.read().schema(columns).option("mode", "FAILFAST").csv(lines).coalesce(1);
  }
}
