package dev.varve;

import static dev.varve.Bed.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.internal.spark.ScopedConf;
import dev.varve.model.LoadOptions;
import dev.varve.model.MaintainReport;
import dev.varve.model.RefusedException;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where closed versions lie, and that loads which pass over them come to the same history. */
class ClosedVersionsTest {

  private static final String NUMBERED = "layout: {version: number}\n";

  @Test
  void theyGetFilesOfTheirOwnAndStillNumberTheOthers() {
    Bed bed = Way.BROADCAST.bed(NUMBERED + Bed.CHANGES + "revisions: keep");
    bed.changes("A:red@1 A:blue@2 A:green@3 B:red@1 B:del@2 C:red@1");
    assertThat(mixedFiles(bed)).as("after the first load").isZero();

    bed.snapshot(5, "A:pink B:red C:red D:red");

    assertThat(mixedFiles(bed)).isZero();
    assertThat(bed.histories("concat(colour, number)"))
        .containsExactly(
            entry("A", "red1[1,2) blue2[2,3) green3[3,5) pink4[5,)"),
            entry("B", "red1[1,2) red2[5,)"),
            entry("C", "red1[1,)"),
            entry("D", "red1[5,)"));
    assertThat(new Foreign(bed).show("SELECT colour FROM $revisions WHERE colour IS NOT NULL"))
        .isEqualTo("green");
  }

  @Tag("ci")
  @Test
  void oneThatMustBeWrittenKeepsItsValuesAndAnOverlapIsStillRefused() {
    Bed bed = Way.JOIN.bed(NUMBERED + Bed.CHANGES);
    Foreign someone = new Foreign(bed);
    bed.changes("A:red@1 A:blue@2 A:green@3 B:red@1 B:blue@2 B:green@3 B:grey@4");
    someone.sql("DELETE FROM $dim WHERE id = 'A' AND colour = 'red'");
    someone.sql("UPDATE $dim SET valid_to = '2024-01-03' WHERE id = 'B' AND colour = 'red'");

    bed.changes("A:pink@6");

    assertThat(bed.histories("concat(colour, number)"))
        .containsEntry("A", "blue1[2,3) green2[3,6) pink3[6,)");
    assertThatThrownBy(() -> bed.changes("B:pink@7"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("stored versions overlap");
  }

  @Tag("ci")
  @Test
  void anInheritedOneThatEndsASecondBeforeTheLoadGoesOn() {
    Bed bed = Way.BROADCAST.bed("");
    TestSpark.SPARK
        .sql(
            """
            SELECT surrogate_key, id, colour, timestamp'2024-01-01' AS valid_from,
              timestamp(valid_to), valid_to IS NULL AS is_current
            FROM VALUES (1L, 'A', 'red', '2024-01-05 23:59:59'), (2L, 'B', 'red', null)
              AS t(surrogate_key, id, colour, valid_to)""")
        .write()
        .format("delta")
        .save(new Foreign(bed).table().toString());
    bed.varve().adopt(false);

    bed.snapshot(6, "A:red B:red");

    assertThat(bed.show("surrogate_key", "colour", "is_current"))
        .isEqualTo("1,red,true 2,red,true");
  }

  @Tag("ci")
  @Tag("everySpark")
  @Test
  void maintenanceTakesThemOutOfAnOlderTablesFilesWithoutChangingARow() {
    String job =
        Bed.CHANGES + "target: {path: dim, properties: {delta.enableChangeDataFeed: true}}";
    Bed small = Bed.of(job);
    Foreign someone = new Foreign(small);
    small.changes("A:red@1 A:blue@2 B:red@1 B:blue@2 C:red@1 C:secret@2 C:red@3");
    small.changes("B:green@4");
    Bed bed = Bed.of(Way.BROADCAST.spark(), small.folder(), job);
    Map<String, String> before = bed.histories("concat(colour, surrogate_key)");
    long version = someone.version();
    assertThat(mixedFiles(bed)).isPositive();

    MaintainReport report = bed.varve().maintain();

    assertThat(report.tables().get(0).filesAfter()).isEqualTo(2);
    assertThat(report.undo().oldestLoad()).isLessThanOrEqualTo(2);
    assertThat(mixedFiles(bed)).isZero();
    assertThat(bed.histories("concat(colour, surrogate_key)")).isEqualTo(before);
    assertThat(
            TestSpark.SPARK
                .read()
                .format("delta")
                .option("readChangeFeed", true)
                .option("startingVersion", version + 1)
                .load(someone.table().toString())
                .count())
        .as("rows in the change feed")
        .isZero();

    someone.sql("DELETE FROM $dim WHERE colour = 'secret' OR (id = 'A' AND is_current)");
    bed.varve().maintain();

    assertThat(mixedFiles(bed)).as("after purging a file of each kind").isZero();
    assertThat(someone.sql("DESCRIBE HISTORY $dim").where("userMetadata LIKE '%regroup%'").count())
        .as("the second run had nothing to regroup")
        .isEqualTo(1);
  }

  /** Were the tasks counted by the change set, one would write a table of any size. */
  @Tag("ci")
  @ParameterizedTest
  @CsvSource({
    "false, spark.sql.autoBroadcastJoinThreshold, 10m, 4",
    "true, spark.databricks.delta.merge.deletionVectors.persistent, false, 4",
    "true, spark.sql.autoBroadcastJoinThreshold, -1, 1",
    "true, spark.sql.autoBroadcastJoinThreshold, 10m, 2"
  })
  void mergeJoinsAsTheTableAndTheUserAllow(
      boolean vectors, String setting, String value, int files) {
    SparkSession spark = TestSpark.SPARK.newSession();
    spark.conf().set(ScopedConf.FEW_ROWS, -1);
    spark.conf().set("spark.sql.shuffle.partitions", 4);
    spark.conf().set("spark.sql.adaptive.coalescePartitions.enabled", false);
    spark.conf().set(setting, value);
    Bed bed =
        Bed.of(
            spark,
            TestSpark.scratch(),
            "target: {path: dim, properties: {delta.enableDeletionVectors: %s}}"
                .formatted(vectors));
    String others = IntStream.range(0, 40).mapToObj(i -> " M" + i + ":red").collect(joining());
    bed.snapshot(1, "A:red" + others);

    bed.snapshot(2, "A:blue" + others);

    assertThat(bed.histories("colour")).hasSize(41).containsEntry("A", "red[1,2) blue[2,)");
    assertThat(
            new Foreign(bed)
                .sql("DESCRIBE HISTORY $dim LIMIT 1")
                .select("operationMetrics.numTargetFilesAdded")
                .first()
                .getString(0))
        .isEqualTo("" + files);
  }

  @Tag("ci")
  @Test
  void boundsOnTheKeysOfChangesLoseNoMember() {
    Bed bed = Way.JOIN.bed("key: [shop, id]\nallow_null_keys: true\nchanges: {effective_at: at}");
    bed.varve().loadChanges(changes("red", 1), LoadOptions.DEFAULT);

    bed.varve().loadChanges(changes("blue", 2), LoadOptions.DEFAULT);

    assertThat(bed.show("shop", "hex(id)", "colour", "is_current").split(" ", -1))
        .containsExactlyInAnyOrder(
            "null,41,red,false",
            "null,41,blue,true",
            "7,FF,red,false",
            "7,FF,blue,true",
            "9,null,red,false",
            "9,null,blue,true");
  }

  /** One key is not UTF-8, and sorts after the character that Java would put in its place. */
  private static Dataset<Row> changes(String colour, int day) {
    return Bed.rows("shop int, bytes string", row(null, "41"), row(7, "FF"), row(9, null))
        .selectExpr(
            "shop",
            "string(unhex(bytes)) AS id",
            "'%s' AS colour".formatted(colour),
            "timestamp'2024-01-0%d' AS at".formatted(day));
  }

  private static long mixedFiles(Bed bed) {
    return new Foreign(bed)
        .sql(
            """
            SELECT file FROM (SELECT input_file_name() AS file, is_current FROM $dim)
            GROUP BY file HAVING count(DISTINCT is_current) > 1""")
        .count();
  }
}
