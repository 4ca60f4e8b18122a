package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.internal.load.ChangeFiles;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each change file counts once, however it comes back and however many there are. */
class ChangeFilesTest {

  @Test
  void aFileThatIsUploadedAgainIsNothingToLoadAndStraysAreNamed() throws IOException {
    Bed bed = Bed.of("changes: {path: 'c/*.csv'}");
    bed.write("c/1.csv", "id,town / A,Leeds");
    bed.varve().load();
    bed.write("c/2.csv", "id,town / A,York");
    bed.varve().load();
    bed.write("c/1.csv", "id,town / A,Leeds");
    bed.write("c/3.csv.gz", "");

    LoadReport report = bed.varve().load().get(0);

    assertThat(report.loadId()).isNull();
    assertThat(report.warnings()).singleElement().asString().contains("passed over", "3.csv.gz");
    assertThat(bed.show("town", "is_current")).isEqualTo("Leeds,false York,true");
  }

  @Test
  void columnarFilesUnderARelativePathKeepTheirNames() {
    Bed bed = Bed.of("changes: {}");
    Bed.members("A:red").write().parquet(bed.folder() + "/c");
    Bed.members("B:red").write().mode("append").parquet(bed.folder() + "/c");
    Path relative = Path.of("").toAbsolutePath().relativize(bed.folder().resolve("c"));

    LoadOptions dryRun = LoadOptions.DEFAULT.withSource(relative.toString()).withDryRun(true);

    assertThat(bed.varve().load(dryRun).get(0).counts().added()).isEqualTo(2);
  }

  @Test
  @Tag("ci")
  void aDatedFileMayCorrectAndAddButTakesBackOnlyThroughUndo() throws IOException {
    Bed bed =
        Bed.of(
            "changes: {path: '{date}.csv', order_by: [n], delete_when: op = 'D'}\ntypes: {n: int}");
    bed.write("2024-01-01.csv", "id,colour,n,op / A,red,1,U / B,red,1,U");
    bed.varve().load();
    bed.write("2024-01-02.csv", "id,colour,n,op / A,blue,2,U / A,,3,D");
    bed.varve().load();
    bed.write("2024-01-02.csv", "id,colour,n,op / A,blue,2,U");

    assertThatThrownBy(bed.varve()::load)
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("2024-01-02.csv", "load 2", "\"A\"", "`undo`");

    bed.varve().undo();
    bed.write("2024-01-01.csv", "id,colour,n,op / A,red,1,U / B,pink,1,U / C,red,1,U");
    bed.varve().load();
    assertThat(bed.histories())
        .containsExactly(
            entry("A", "red[1,2) blue[2,)"), entry("B", "pink[1,)"), entry("C", "red[1,)"));
  }

  @Test
  @Tag("ci")
  void aDatedPathThatARunNamesCannotDropAChangeEither() throws IOException {
    Bed bed = Bed.of("changes: {path: elsewhere}");
    LoadOptions dated = LoadOptions.DEFAULT.withSource(bed.folder() + "/{date}.csv");
    bed.write("2024-01-01.csv", "id,colour / A,red / B,red");
    bed.varve().load(dated);
    bed.write("2024-01-01.csv", "id,colour / A,red");

    assertThatThrownBy(() -> bed.varve().load(dated)).hasMessageContainingAll("\"B\"", "`undo`");
  }

  @Test
  @Tag("ci")
  void aDatedFolderThatAJobWritesAnewCannotDropAChangeEither() throws IOException {
    Bed bed = Bed.of("changes: {path: '{date}', effective_at: at}");
    bed.write("2024-01-02/_SUCCESS", "");
    Path old =
        bed.write("2024-01-02/part-a.csv", "id,colour,at / A,red,2024-01-01 / B,red,2024-01-02");
    bed.varve().load();
    Path added = bed.write("2024-01-02/part-c.csv", "id,colour,at / A,red,2024-01-01");
    bed.varve().load();
    Files.delete(old);
    Files.delete(added);
    bed.write("2024-01-02/part-b.csv", "id,colour,at / A,red,2024-01-01");

    assertThatThrownBy(bed.varve()::load)
        .hasMessageContainingAll("\"B\"", "`undo`")
        .hasMessageNotContaining("\"A\"");
  }

  /** Its loader dated each change by the night after it. */
  private static Bed old(String changes) {
    Bed bed = Bed.of("layout: {current_flag: null}\nchanges: " + changes);
    new Foreign(bed)
        .sql(
            """
            CREATE TABLE $dim USING delta AS
            SELECT k surrogate_key, id, colour, timestamp(f) valid_from, timestamp(t) valid_to
            FROM VALUES (1L, 'A', 'red', '2024-01-02', '2024-01-06'), (2L, 'A', 'blue', '2024-01-06', null),
              (3L, 'B', 'red', '2024-01-02', null), (4L, 'C', 'red', '2024-01-02', '2024-01-08')
            v(k, id, colour, f, t)""");
    return bed;
  }

  private static void age(Path file) throws IOException {
    Files.setLastModifiedTime(file, FileTime.from(Bed.day(9)));
  }

  @Test
  @Tag("ci")
  void atAdoptionOnlyTheChangesThatTheOldLoaderAppliedAreSkipped() throws IOException {
    Bed bed = old("{path: c, effective_at: at, delete_when: colour is null}");
    bed.write("c/1.csv", "id,colour,at / A,red,2024-01-01 / B,red,2024-01-01");
    age(bed.write("c/2.csv", "id,colour,at / A,blue,2024-01-05 / B,red,2024-01-03"));
    bed.write("c/3.csv", "id,colour,at / C,,2024-01-07");
    bed.write("c/late.csv", "id,colour,at / B,green,2024-01-04");
    age(bed.write("c/new.csv", "id,colour,at / A,pink,2024-01-09"));
    bed.varve().adopt(false);

    assertThat(bed.varve().load().get(0).warnings())
        .singleElement()
        .asString()
        .contains("1.csv", "2.csv", "3.csv");
    assertThat(bed.histories())
        .containsExactly(
            entry("A", "red[2,6) blue[6,9) pink[9,)"),
            entry("B", "red[2,4) green[4,)"),
            entry("C", "red[2,8)"));
    assertThat(bed.varve().load().get(0).loadId()).isNull();
  }

  @Test
  @Tag("ci")
  void atAdoptionChangesWithoutTimesGoByTheirDateOrElseTheirArrival() throws IOException {
    Bed bed = old("{path: c}");
    age(bed.write("c/2024-01-01.csv", "id,colour / A,red"));
    bed.write("c/2024-01-09.csv", "id,colour / B,green");
    bed.varve().adopt(false);

    Bed dated = bed.with("layout: {current_flag: null}\nchanges: {path: 'c/{date}.csv'}");
    assertThat(dated.varve().load(LoadOptions.DEFAULT.withDryRun(true)).get(0).inputs())
        .singleElement()
        .matches(it -> it.name().endsWith("2024-01-09.csv"));
    bed.varve().load(Bed.on(10));
    assertThat(bed.histories())
        .contains(entry("A", "red[2,6) blue[6,)"), entry("B", "red[2,10) green[10,)"));
  }

  @Test
  @Tag("ci")
  void atAdoptionAChangeFeedStartsAfterWhatTheOldLoaderApplied() {
    Bed bed = Bed.of("changes: {path: source, change_feed: true}\nlayout: {current_flag: null}");
    String source = "delta.`%s/source`".formatted(bed.folder());
    TestSpark.SPARK.sql(
        "CREATE TABLE %s USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true) AS SELECT 'A' id, 'red' colour"
            .formatted(source));
    TestSpark.SPARK.sql(
        "CREATE TABLE delta.`%s/dim` USING delta AS SELECT 1L surrogate_key, *, now() valid_from, timestamp(null) valid_to FROM %s"
            .formatted(bed.folder(), source));
    TestSpark.SPARK.sql("UPDATE %s SET colour = 'blue'".formatted(source));
    bed.varve().adopt(false);
    String start = bed.show("string(valid_from)");

    assertThat(bed.varve().load().get(0).inputs())
        .singleElement()
        .matches(it -> it.name().endsWith("(changes of version 1 to 1)"));
    assertThat(bed.show("colour", "string(valid_from)")).startsWith("red," + start + " blue,");
    assertThat(bed.varve().load().get(0).loadId()).isNull();
  }

  @Test
  @Tag("ci")
  void anAdoptionThatMakesUpForLostEventsSkipsNothing() throws IOException {
    Bed bed = Bed.of("changes: {path: c, effective_at: at}");
    bed.write("c/1.csv", "id,colour,at / A,red,2024-01-01 / A,blue,2024-01-05");
    bed.varve().load();
    FileUtils.deleteDirectory(bed.folder().resolve("dim_varve_events").toFile());
    bed.write("c/2.csv", "id,colour,at / A,green,2024-01-03");
    bed.varve().adopt(false);
    bed.varve().load();

    assertThat(bed.histories()).containsExactly(entry("A", "red[1,3) green[3,5) blue[5,)"));
  }

  @Test
  @Tag("ci")
  void manyFilesLoadInGroupsThatKeepAMembersRivalsTogether() throws IOException {
    SparkSession spark = TestSpark.SPARK.newSession();
    spark.conf().set(ChangeFiles.GROUP_FILES, 2);
    Bed bed = Bed.of(spark, TestSpark.scratch(), "changes: {path: c}\nbad_rows: quarantine");
    List<String> rows = List.of("A,red", "B,red", "B,blue", "C,red", "D,red");
    for (int i = 0; i < rows.size(); i++) {
      bed.write("c/" + i + ".csv", "id,colour / " + rows.get(i));
    }

    assertThat(bed.varve().load(Bed.on(1))).map(it -> it.inputs().size()).containsExactly(3, 2);
    assertThat(bed.histories())
        .containsExactly(entry("A", "red[1,)"), entry("C", "red[1,)"), entry("D", "red[1,)"));
  }
}
