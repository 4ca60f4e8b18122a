package dev.varve;

import static dev.varve.Bed.members;
import static dev.varve.Bed.on;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.job.Guards;
import dev.varve.model.Counts;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is refused, and that it leaves the table as it was. All but one test share a table. */
class GuardsTest {

  private static final String TWENTY = all(20, "red");

  private static Bed bed;

  @BeforeAll
  static void loadTwentyMembers() {
    bed = Bed.of("");
    bed.snapshot(5, TWENTY);
  }

  private static String all(int members, String colour) {
    return IntStream.rangeClosed(1, members)
        .mapToObj(i -> "m" + i + ":" + colour)
        .collect(joining(" "));
  }

  private static void assertRefused(ThrowingCallable load, String... words) {
    assertThatThrownBy(load).isInstanceOf(RefusedException.class).hasMessageContainingAll(words);
    assertThat(bed.varve().loads()).hasSize(1);
  }

  @Test
  void aSnapshotThatClosesTooMany() {
    assertRefused(
        () -> bed.snapshot(6, all(2, "red")),
        "close 18 of 20",
        "id=m10",
        "and 8 more",
        "max_closed");
  }

  @Test
  void repeatedRowsDoNotMakeUpForMissingMembers() {
    assertRefused(
        () -> bed.with("guards: {max_closed: 0.4}").snapshot(6, (all(10, "red") + " ").repeat(3)),
        "close 10 of 20");
  }

  @Test
  void aLimitThatTheJobSetsHoldsForOneMember() {
    assertRefused(
        () -> bed.with("guards: {max_closed: 0}").snapshot(6, all(19, "red")), "close 1 of 20");
  }

  @ParameterizedTest(name = "{0} of {1}: {2}")
  @CsvSource({
    "9, 10, true",
    "2, 4, true",
    "2, 5, false",
    "1, 1, false",
    "9, 20, false",
    "10, 99, true",
    "10, 100, false"
  })
  void byDefaultTenMembersOrHalfOfATableAreTooManyToClose(
      int closed, int members, boolean refused) {
    assertThat(Guards.DEFAULT.maxClosed().isExceededBy(closed, members)).isEqualTo(refused);
  }

  @Test
  void tooManyQuarantinedRows() {
    Bed lenient = bed.with(Bed.CHANGES + "bad_rows: quarantine");
    assertRefused(
        () -> lenient.changes((TWENTY + " ").replace(" ", "@99999 ")),
        "20 of 20 rows",
        "id=m1 ",
        "max_rejected");
    assertRefused(
        () -> lenient.snapshot(6, TWENTY + " " + all(5, "blue")), "10 of 25 rows", "max_rejected");
  }

  @Test
  void oneChangeTooFarAheadIsQuarantinedUnlessForced() {
    Varve lenient = bed.with(Bed.CHANGES + "bad_rows: quarantine").varve();
    Dataset<Row> changes = Bed.changeRows("m1:blue@99999 m2:blue@6");
    LoadOptions dryRun = on(6).withDryRun(true);

    assertThat(lenient.loadChanges(changes, dryRun).counts())
        .isEqualTo(new Counts(2, 0, 1, 0, 0, 0, 0, 0, 1, 0));
    assertThat(lenient.loadChanges(changes, dryRun.withForce(true)).counts().changed())
        .isEqualTo(2);
  }

  @Test
  void oneMemberThatChangesOftenIsStillOneMember() {
    String often =
        IntStream.range(6, 20).mapToObj(day -> "m1:c" + day + "@" + day).collect(joining(" "));
    Varve guarded = bed.with(Bed.CHANGES + "guards: {max_changed: 0.5}").varve();
    assertThat(
            guarded.loadChanges(Bed.changeRows(often), on(20).withDryRun(true)).counts().changed())
        .isEqualTo(14);
  }

  @Test
  void anEmptySnapshotWhateverItsTime() {
    assertRefused(() -> bed.snapshot(6, ""), "empty snapshot");
    assertRefused(() -> bed.snapshot(1, ""), "empty snapshot");
  }

  @Test
  void aSnapshotOfNothingButBadRowsNamesThem() {
    Bed lenient = bed.with("bad_rows: quarantine");

    assertThatThrownBy(
            () -> lenient.snapshot(6, Bed.rows("id string, colour string", Bed.row(null, "red"))))
        .hasMessageContainingAll("empty snapshot once its bad rows are gone", "id is null");
  }

  @Test
  void aSnapshotThatChangesTooMany() {
    assertRefused(
        () -> bed.with("guards: {max_changed: 0.5}").snapshot(6, all(20, "blue")),
        "change 20 of 20",
        "max_changed");
  }

  @Test
  void aTimeTooFarAhead() {
    LoadOptions nextWeek = LoadOptions.DEFAULT.withAsOf(Instant.now().plus(Duration.ofDays(7)));
    assertRefused(() -> bed.varve().loadSnapshot(members(TWENTY), nextWeek), "max_days_ahead");
    assertRefused(() -> bed.with(Bed.CHANGES).changes("m1:red@99999"), "id=m1", "max_days_ahead");
  }

  @Test
  void aChangeOfAFixedColumnEvenByForce() {
    Varve fixed = bed.with("columns: {colour: fixed}").varve();
    assertRefused(
        () -> fixed.loadSnapshot(members("m1:blue"), on(6).withForce(true)),
        "`fixed`",
        "id=m1, column colour");
  }

  @Test
  void aDuplicateThatAgreesWithTheTableInOneRow() {
    SparkSession spark = TestSpark.SPARK.newSession();
    spark.conf().set("spark.varve.compare.wholeRows", 0);
    Varve byHashes = Bed.of(spark, bed.folder(), "").varve();
    assertRefused(
        () -> byHashes.loadSnapshot(members(TWENTY + " m7:blue"), on(6).withForce(true)),
        "duplicate",
        "id=m7");
  }

  @Test
  void aMissingColumn() {
    assertRefused(
        () -> bed.snapshot(6, members(TWENTY).drop("colour")), "lacks", "colour", "`ignore`");
  }

  @Test
  void aJobThatContradictsTheTable() {
    assertRefused(() -> bed.with("key: [colour]").snapshot(6, TWENTY), "key: [colour]", "[id]");
    assertRefused(() -> bed.with("layout: {end: inclusive}").snapshot(6, TWENTY), "layout.end");
    assertRefused(() -> bed.with("deletes: mark").snapshot(6, TWENTY), "deletes");
  }

  @Test
  void aDryRunReportsAndWritesNothing() {
    LoadReport report =
        bed.varve().loadSnapshot(members("m1:blue"), on(6).withForce(true).withDryRun(true));

    assertThat(report.status()).isEqualTo(LoadReport.Status.PLANNED);
    assertThat(report.counts()).isEqualTo(new Counts(1, 0, 1, 0, 19, 0, 0, 0, 0, 0));
    assertThat(report.changesByColumn()).containsEntry("colour", 1L);
    assertThat(report.samples()).hasSize(10).anyMatch(row -> "blue".equals(row.get("colour")));
    assertThat(bed.varve().loads()).hasSize(1);
  }

  @Test
  void aTableOrLedgerThatIsNotTheJobs() {
    Bed other = Bed.of("");
    members("A:red").write().format("delta").save(other.folder() + "/dim");
    assertRefused(() -> other.snapshot(1, "A:red"), "`adopt`");

    TestSpark.SPARK
        .read()
        .format("delta")
        .load(bed.folder() + "/dim_varve_loads")
        .write()
        .format("delta")
        .save(other.folder() + "/dim_varve_loads");
    assertRefused(() -> other.snapshot(1, "A:red"), "belongs to the Delta table id");
  }
}
