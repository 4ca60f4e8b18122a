package dev.varve.internal.init;

import static dev.varve.TestSpark.SPARK;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.load.PrivateSession;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.job.DimensionType;
import dev.varve.job.Job;
import dev.varve.job.JobFile;
import dev.varve.job.Layout;
import dev.varve.job.Location;
import dev.varve.job.Role;
import dev.varve.job.UnknownMember;
import dev.varve.model.InitOptions;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is proposed for other tools' tables, which are views here to spare the commits. */
@Tag("ci")
class TargetJobTest {

  private static final InitOptions TOLD = new InitOptions(InitOptions.Use.TARGET, List.of());

  @Test
  void anSsisTableShowsItsFlagZoneCompanionsAndMarkedDeletes() {
    Job job =
        job(
            "ProductKey int, ProductCode string, Tier string, CurrentTier string, Aisle string, PreviousAisle string, is_deleted boolean, StartDate timestamp, EndDate timestamp, Status string, dbt_run string",
            """
            0,N/A,Unknown,Unknown,,,false,1899-12-31T23:00:00Z,9999-12-31T22:59:59Z,Current,r
            1,A,low,top,x,w,false,1899-12-31T23:00:00Z,2024-06-30T21:59:59Z,Expired,r
            2,A,top,top,x,w,false,2024-06-30T22:00:00Z,9999-12-31T22:59:59Z,Current,r
            3,B,low,low,y,,false,1899-12-31T23:00:00Z,2024-01-31T22:59:59Z,Expired,r
            4,B,low,low,y,,true,2024-01-31T23:00:00Z,9999-12-31T22:59:59Z,Current,r
            """,
            InitOptions.DEFAULT);

    assertThat(job.key()).containsExactly("ProductCode");
    assertThat(job.layout().columns())
        .containsExactly("ProductKey", "StartDate", "EndDate", "Status");
    assertThat(job.layout().currentFlag().values()).containsExactly("Current", "Expired");
    assertThat(job.timezone()).hasToString("Europe/Berlin");
    assertThat(job.layout().end()).isEqualTo(Layout.End.INCLUSIVE);
    assertThat(job.layout().openEnd()).hasToString("9999-12-31T23:59:59");
    assertThat(job.layout().firstStart()).hasToString("1900-01-01T00:00");
    assertThat(job.companion("Tier")).contains("CurrentTier");
    assertThat(job.companion("Aisle")).contains("PreviousAisle");
    assertThat(job.deletes()).isEqualTo(Job.Deletes.MARK);
    assertThat(job.role("dbt_run")).isEqualTo(Role.IGNORE);
    assertThat(job.unknown())
        .isEqualTo(
            new UnknownMember(0, List.of(new UnknownMember.Value("ProductCode", "N/A", false))));
  }

  @Test
  void aColumnThatMakesVersionsIsAnAttributeWhateverItIsCalled() {
    Job job =
        job(
            "id int, name string, batch_id int, created_at date, __START_AT timestamp, __END_AT timestamp",
            """
            1,a,10,2020-01-01,2024-01-01T02:00:00Z,2024-02-01T02:00:00Z
            1,a,11,2020-01-01,2024-02-01T02:00:00Z,
            2,b,10,2021-01-01,2024-01-01T02:00:00Z,
            """,
            InitOptions.DEFAULT);

    assertThat(job.key()).containsExactly("id");
    assertThat(job.columns()).isEmpty();
    assertThat(job.timezone()).hasToString("UTC");
  }

  @Test
  void overlapsThatAnotherColumnExplainsAreNotTakenForDamage() {
    String columns =
        "customer_id int, source_system string, city string, valid_from date, valid_to date";
    String rows =
        """
        1,crm,Oslo,2024-01-01,2024-02-01
        1,crm,Rome,2024-02-01,
        2,crm,Oslo,2024-01-01,2024-02-01
        2,crm,Bern,2024-02-01,
        3,crm,Bern,2024-01-01,
        3,erp,Riga,2024-03-01,
        """;

    assertThatThrownBy(() -> propose(columns, rows, InitOptions.DEFAULT))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("--key customer_id or --key customer_id,source_system");
    assertThatThrownBy(
            () -> propose(columns.replace("source_system", "batch_no"), rows, InitOptions.DEFAULT))
        .hasMessageContaining("--key customer_id,batch_no");
    List<String> key = List.of("customer_id", "source_system");
    String numbered = rows.replace("\n", ",%d\n").formatted(1, 2, 3, 4, 5, 6);
    Job job = job(columns + ", entry_id int", numbered, new InitOptions(null, key));
    assertThat(job.key()).isEqualTo(key);
    assertThat(job.columns()).as("adopt is left to ask about entry_id").isEmpty();
  }

  @Test
  void aKeyMayHaveTwoPartsAndARangeNamesInAnyLanguage() {
    Job job =
        job(
            "filiale string, artikel string, beleg_id int, gueltig_von date, gueltig_bis date",
            """
            n,A,1,2024-01-01,2024-02-01
            n,A,2,2024-02-01,
            s,A,3,2024-01-15,2024-03-01
            s,A,4,2024-03-01,
            n,B,5,2024-01-10,2024-04-01
            n,B,6,2024-04-01,
            s,B,7,2024-01-20,
            """,
            TOLD);

    assertThat(job.key()).containsExactly("filiale", "artikel");
    assertThat(job.layout().validTo()).isEqualTo("gueltig_bis");
  }

  @Test
  void ofKeysThatFitAlikeOneWithNullsComesSecond() {
    String text =
        propose(
                "Email string, Shop string, CustNo string, StartDate date, EndDate date",
                """
            a@x,N,001,2024-01-01,2024-03-01
            a@x,N,001,2024-03-01,
            c@x,S,001,2024-01-01,2024-05-01
            c@x,S,001,2024-05-01,
            b@x,N,002,2024-01-01,
            ,S,005,2024-01-01,
            """,
                TOLD)
            .orElseThrow();

    assertThat(text.replace("\n# ", " ")).contains("key: [Shop, CustNo]", "[Email] fits as well");
  }

  @Test
  void aFlagIsNoKeyThoughNoTwoRowsStartTogether() {
    Dataset<Row> rows =
        SPARK
            .range(300_000)
            .select(
                expr("struct(id % 2 = 0 AS flag, id div 10000 AS member)").as(SourceBatch.VALUES),
                col("id").as(SourceBatch.EXTRACT));
    List<StructField> fields = List.of(StructType.fromDDL("flag boolean, member long").fields());
    assertThat(new KeySearch(rows, fields, Map.of(), col(SourceBatch.EXTRACT)).nearlyUnique())
        .containsExactly(fields.subList(1, 2));
  }

  @Test
  void aTableWithoutVersionsIsADimensionOnlyIfTold() {
    String columns = "customer_key int, customer_id int, name string";
    String rows = "1,10,a\n2,20,b";

    assertThat(propose(columns, rows, InitOptions.DEFAULT)).isEmpty();
    assertThat(
            propose(
                "id int, start_date date, end_date date",
                "1,2024-01-01,2024-02-01\n2,2024-01-01,",
                InitOptions.DEFAULT))
        .isEmpty();
    Job job = job(columns, rows, TOLD);
    assertThat(job.type()).isEqualTo(DimensionType.TYPE_1);
    assertThat(job.key()).containsExactly("customer_id");
    assertThat(job.layout().surrogateKey()).isEqualTo("customer_key");
  }

  @Test
  void aRangeOfSequenceNumbersCannotBeAdopted() {
    assertThatThrownBy(
            () ->
                propose(
                    "id int, __START_AT long, __END_AT long", "1,1,2\n1,2,", InitOptions.DEFAULT))
        .hasMessageContaining("are not both dates or timestamps");
    assertThatThrownBy(
            () ->
                propose(
                    "id int, valid_from_key int, valid_to_key int",
                    "1,20240101,20240201\n1,20240201,99991231",
                    TOLD))
        .hasMessageContaining("to_date(string(valid_from_key), 'yyyyMMdd')");
  }

  private static Job job(String columns, String rows, InitOptions options) {
    return JobFile.parse("dim", propose(columns, rows, options).orElseThrow(), "/");
  }

  private static Optional<String> propose(String columns, String rows, InitOptions options) {
    Job survey = Proposal.survey(new Location.Table("old"), null, null);
    return PrivateSession.run(
        SPARK,
        survey,
        "test",
        spark -> {
          Dataset<String> lines = spark.createDataset(rows.lines().toList(), Encoders.STRING());
          Dataset<Row> table = spark.read().schema(columns).option("mode", "FAILFAST").csv(lines);
          return TargetJob.of("old", table, options).map(it -> it.text("path: dim"));
        });
  }
}
