package dev.varve.bench;

import dev.varve.model.LoadOptions;
import java.nio.file.Path;
import java.time.LocalDate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Varve with {@code revisions: keep}, and otherwise as {@link VarveLoader}. */
record RevisionsLoader(SparkSession spark) implements Loader {
  /** Its base tables lie among Varve's, so that they are rebuilt with those. */
  private static final String NAME = VarveLoader.NAME + "/revisions";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void create(Path folder, Feed feed, LocalDate date) {
    load(folder, feed, date);
  }

  @Override
  public void load(Path folder, Feed feed, LocalDate date) {
    new VarveLoader(spark)
        .of(VarveLoader.snapshotJob(folder, feed, "revisions: keep"))
        .load(LoadOptions.DEFAULT.withAsOf(Feed.asOf(date)));
  }

  /** Each version that was closed up to that day has left one revision, as it was while open. */
  static void check(Stage stage, Path folder, int day) {
    Dataset<Row> kept =
        stage.spark().read().format("delta").load(Loader.table(folder) + "_varve_revisions");
    Dataset<Row> closed = stage.members().history(stage.spark(), day).where("NOT is_current");
    Fingerprint.require(NAME, kept.where("_kind = 'replaced'").count(), closed.count());
  }
}
