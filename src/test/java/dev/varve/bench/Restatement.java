package dev.varve.bench;

import static org.apache.spark.sql.functions.col;

import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A second full export with ranges, loaded into the table that the first has made. */
record Restatement(Stage stage) {

  Side side() {
    Path restated = export(true);
    Path base =
        stage
            .scratch()
            .kept(VarveLoader.NAME + "/" + name(), folder -> load(folder, export(false)));
    return new Side(
        VarveLoader.NAME,
        folder -> Scratch.copy(base, folder),
        folder -> load(folder, restated),
        this::check);
  }

  private void load(Path folder, Path export) {
    new VarveLoader(stage.spark())
        .of(VarveLoader.timelinesJob(folder, stage.feed(), export))
        .load();
  }

  private Path export(boolean restated) {
    return stage
        .scratch()
        .kept(
            "data/%s/%s".formatted(name(), restated ? "restated" : "first"),
            path ->
                stage.members().ranges(stage.spark(), restated).write().parquet(path.toString()));
  }

  /** But for the rows of cancelled ranges, which stay as withdrawn, the table is the export. */
  private void check(Path folder) {
    Dataset<Row> live = stage.table(folder).where("is_current OR valid_from < valid_to");
    Dataset<Row> expected =
        stage
            .members()
            .ranges(stage.spark(), true)
            .withColumnsRenamed(Map.of("start_time", "valid_from", "end_time", "valid_to"))
            .withColumn("is_current", col("valid_to").isNull());
    Fingerprint.require(
        VarveLoader.NAME,
        Fingerprint.ofVersions(live, stage.feed()),
        Fingerprint.ofVersions(expected, stage.feed()));
  }

  private String name() {
    return "timelines-" + stage.members().count();
  }
}
