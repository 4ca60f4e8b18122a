package dev.varve.fault;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.TestSpark;
import dev.varve.model.LoadReport;
import dev.varve.model.PastLoad;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nothing that follows a commit changes what became of it. */
@Tag("ci")
class AfterTheCommitTest {

  @Test
  void aFailureToCopyOrToTidyIsAWarning() throws IOException {
    Bed bed = Bed.of("snapshots: {path: '{date}.csv'}\nbad_rows: quarantine");
    Foreign someone = new Foreign(bed);
    Files.writeString(bed.folder().resolve("2024-01-01.csv"), "id,colour\nA,red\nB,red\nX,a,b\n");
    bed.varve().load();
    someone.sql("INSERT INTO $rejects (load_id, attempt) VALUES (1, 'a try that died')");
    someone.sql("ALTER TABLE $rejects SET TBLPROPERTIES (delta.appendOnly = true)");
    someone.sql("ALTER TABLE $loads ADD CONSTRAINT full CHECK (delta_version = 0)");

    LoadReport report = bed.snapshot(2, "A:blue B:red");
    assertThat(report.status()).isEqualTo(LoadReport.Status.LOADED);
    assertThat(report.warnings())
        .satisfiesExactly(
            it -> assertThat(it).contains("Load 2 is committed, but is not in the ledger"),
            it -> assertThat(it).contains("dim_varve_rejects could not be deleted"));
    assertThat(bed.varve().undo().lastLoad()).isEqualTo(1);
    assertThat(bed.varve().erase(Map.of("id", "B"), List.of()).loadId()).isEqualTo(3);

    someone.sql("ALTER TABLE $loads DROP CONSTRAINT full");
    Path cache = bed.folder().resolve("dim_varve_loads/_entries.json");
    Files.delete(cache);
    Files.createDirectory(cache);
    assertThat(bed.with("").snapshot(3, "A:green B:red").warnings())
        .singleElement()
        .asString()
        .contains("The cache");
    assertThat(someone.show("SELECT action FROM $loads ORDER BY delta_version"))
        .isEqualTo("load load undo erase load");
  }

  @Test
  void autoCompactionIsNoSecondLoad() {
    SparkSession spark = SPARK.newSession();
    spark.conf().set("spark.databricks.delta.autoCompact.minNumFiles", 2);
    Bed bed =
        Bed.of(
            spark,
            TestSpark.scratch(),
            "target: {path: dim, properties: {delta.autoOptimize.autoCompact: true}}");
    Foreign someone = new Foreign(bed);
    bed.snapshot(1, Bed.members("A:red").coalesce(1));
    bed.snapshot(2, "A:red B:red");
    assertThat(someone.sql("DESCRIBE HISTORY $dim").first().<String>getAs("operation"))
        .isEqualTo("OPTIMIZE");
    assertThat(bed.varve().loads()).extracting(PastLoad::loadId).containsExactly(1L, 2L);

    // The first release copied the entry again, under the version of the compaction.
    someone.sql(
        """
        INSERT INTO $loads SELECT load_id, action, as_of, committed_at, 2,
          replace(entry, '"delta_version":1', '"delta_version":2') FROM $loads WHERE load_id = 2""");
    assertThat(bed.varve().undo().undone()).extracting(PastLoad::loadId).containsExactly(2L);
    assertThat(bed.histories()).containsOnlyKeys("A");
  }
}
