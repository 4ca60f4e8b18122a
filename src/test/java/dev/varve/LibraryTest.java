package dev.varve;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.LoadOptions;
import dev.varve.model.PastLoad;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.FileUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;

/** Varve as a guest in someone's Spark application. */
class LibraryTest {

  @Test
  void aReplayedBatchOfAStreamChangesNothing() throws Exception {
    Bed bed = Bed.of("changes: {effective_at: at}");
    Path inbox = Files.createDirectory(bed.folder().resolve("inbox"));
    Files.write(
        inbox.resolve("1.csv"),
        List.of("A,red,2024-01-01T00:00:00Z", "A,blue,2024-01-03T00:00:00Z"));
    stream(bed.varve(), inbox, bed.folder().resolve("checkpoint"));
    List<Row> once = bed.select("*");

    // As if the driver had died after the load, before Spark noted the batch as done.
    FileUtils.cleanDirectory(bed.folder().resolve("checkpoint/commits").toFile());
    stream(bed.varve(), inbox, bed.folder().resolve("checkpoint"));

    assertThat(bed.varve().loads())
        .extracting(load -> load.counts().rowsRead())
        .containsExactly(2L, 2L);
    assertThat(bed.select("*")).isEqualTo(once);
    assertThat(bed.histories()).containsExactly(entry("A", "red[1,3) blue[3,)"));
  }

  /** The example of docs/library.md. */
  private static void stream(Varve customers, Path inbox, Path checkpoint)
      throws TimeoutException, StreamingQueryException {
    VoidFunction2<Dataset<Row>, Long> load =
        (batch, id) -> customers.loadChanges(batch, LoadOptions.DEFAULT);
    SPARK
        .readStream()
        .schema("id string, colour string, at timestamp")
        .csv(inbox.toString())
        .writeStream()
        .foreachBatch(load)
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
  }

  @Test
  void everySparkJobOfALoadNamesItsDimensionAndStep() throws TimeoutException {
    Bed bed = Bed.of("");
    bed.snapshot(1, "A:red");
    Queue<String> labels = new ConcurrentLinkedQueue<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            labels.add(job.properties().getProperty("spark.job.description", ""));
          }
        };
    SparkContext context = SPARK.sparkContext();
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(listener);
    context.setJobDescription("the caller's");
    try {
      bed.snapshot(2, "A:blue");
      context.listenerBus().waitUntilEmpty();

      assertThat(labels)
          .allMatch(it -> it.contains("Varve dim: "))
          .anyMatch(it -> it.contains("Varve dim: comparing"))
          .anyMatch(it -> it.contains("Varve dim: writing"));
      assertThat(context.getLocalProperty("spark.job.description")).isEqualTo("the caller's");
    } finally {
      context.setJobDescription(null);
      context.removeSparkListener(listener);
    }
  }

  @Test
  void theCallersSessionIsLeftAsItWasAndALostLedgerComesBackFromTheLog() throws IOException {
    SparkSession caller = SPARK.newSession();
    caller.conf().set("spark.sql.session.timeZone", "America/Lima");
    caller.conf().set("spark.databricks.delta.commitInfo.userMetadata", "the caller's");
    Bed bed = Bed.of(caller, TestSpark.scratch(), "timezone: Asia/Tokyo\nlayout: {time: date}");
    caller.range(1).count(); // Delta adds settings of its own to a session on its first query
    Object settings = caller.conf().getAll();

    bed.varve()
        .loadSnapshot(
            Bed.members("A:red"), LoadOptions.DEFAULT.withAsOf(Bed.day(2).minusSeconds(1)));
    FileUtils.deleteDirectory(bed.folder().resolve("dim_varve_loads").toFile());
    bed.snapshot(4, "A:blue");

    assertThat(bed.histories()).containsExactly(entry("A", "red[2,4) blue[4,)"));
    assertThat(bed.varve().loads()).extracting(PastLoad::loadId).containsExactly(1L, 2L);
    assertThat(SPARK.read().format("delta").load(bed.folder() + "/dim_varve_loads").count())
        .isEqualTo(2);
    assertThat((Object) caller.conf().getAll()).isEqualTo(settings);
  }
}
