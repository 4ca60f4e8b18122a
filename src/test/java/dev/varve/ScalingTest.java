package dev.varve;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.model.Counts;
import dev.varve.model.LoadListener;
import dev.varve.model.LoadOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.BlockManagerMaster;
import org.junit.jupiter.api.Test;

/** What a load asks of Spark: few jobs, and no task that gets all the rows. */
class ScalingTest {

  private static final long MEMBERS = 60_000;

  /** What one load cost. */
  private record Cost(Counts counts, int jobs, long mostRowsInATask, long rowsShuffled) {}

  /** Drops the cached change set before it is written, so its keys must come out the same again. */
  private static final class Evictor implements LoadListener {
    @Override
    public void step(String what) {
      if (what.equals("writing")) {
        JavaSparkContext context = JavaSparkContext.fromSparkContext(SPARK.sparkContext());
        BlockManagerMaster blocks = context.env().blockManager().master();
        context.getPersistentRDDs().keySet().forEach(id -> blocks.removeRdd(id, true));
      }
    }
  }

  @Test
  void aLargeTableIsLoadedInFewJobsAndNeverThroughOneTask() throws Exception {
    SparkSession spark = SPARK.newSession();
    // Makes this table as large, to Spark, as one that needs a cluster.
    spark.conf().set("spark.sql.shuffle.partitions", 4);
    spark.conf().set("spark.sql.files.minPartitionNum", 4);
    spark.conf().set("spark.sql.files.openCostInBytes", "8k");
    spark.conf().set("spark.sql.adaptive.coalescePartitions.enabled", false);
    spark.conf().set("spark.sql.codegen.wholeStage", true);
    spark.conf().set("spark.sql.codegen.factoryMode", "FALLBACK");
    Bed bed = Bed.of(spark, TestSpark.scratch(), "snapshots: {path: '{date}'}");

    Cost first = load(bed, 1, MEMBERS, "0");
    long files = dataFiles(bed);
    Cost unchanged = load(bed, 2, MEMBERS, "0");
    assertThat(dataFiles(bed)).as("data files after a load that changes nothing").isEqualTo(files);
    Cost broadcast = load(bed, 3, MEMBERS, "int(id % 100 = 0)");
    spark.conf().set("spark.varve.compare.broadcastMembers", 0);
    Cost shuffled = load(bed, 4, MEMBERS, "if(id % 2 = 0, 2, 0)");
    Cost grown = load(bed, 5, MEMBERS + 1_000, "if(id % 2 = 0, 2, 0)");

    assertThat(first.counts().added()).isEqualTo(MEMBERS);
    assertThat(broadcast.counts().changed()).isEqualTo(MEMBERS / 100);
    assertThat(shuffled.counts().changed()).isEqualTo(MEMBERS / 2);
    assertThat(
            bed.varve()
                .table()
                .selectExpr("count(distinct surrogate_key)", "max(surrogate_key)")
                .first()
                .mkString(" "))
        .isEqualTo("91600 91600");

    assertThat(first.jobs()).isLessThanOrEqualTo(8);
    assertThat(unchanged.jobs()).isLessThanOrEqualTo(13);
    assertThat(broadcast.jobs()).isLessThanOrEqualTo(32);
    assertThat(shuffled.jobs()).isLessThanOrEqualTo(37);
    assertThat(broadcast.rowsShuffled()).isLessThan(MEMBERS / 5);
    assertThat(List.of(first, unchanged, broadcast, shuffled, grown))
        .allSatisfy(cost -> assertThat(cost.mostRowsInATask()).isLessThan(MEMBERS));
  }

  private static long dataFiles(Bed bed) throws IOException {
    try (Stream<Path> files = Files.walk(bed.folder().resolve("dim"))) {
      return files.filter(file -> file.toString().endsWith(".snappy.parquet")).count();
    }
  }

  private static Cost load(Bed bed, int day, long members, String value) throws TimeoutException {
    SPARK
        .range(0, members, 1, 8)
        .selectExpr("id", "md5(string(id)) AS name", value + " AS value")
        .write()
        .parquet(bed.folder() + "/2024-01-0" + day);
    AtomicInteger jobs = new AtomicInteger();
    Queue<TaskMetrics> tasks = new ConcurrentLinkedQueue<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            jobs.incrementAndGet();
          }

          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            if (task.taskMetrics() != null) {
              tasks.add(task.taskMetrics());
            }
          }
        };
    SPARK.sparkContext().listenerBus().waitUntilEmpty();
    SPARK.sparkContext().addSparkListener(listener);
    try {
      Counts counts =
          bed.varve().load(LoadOptions.DEFAULT.withListener(new Evictor())).get(0).counts();
      SPARK.sparkContext().listenerBus().waitUntilEmpty();
      return new Cost(
          counts,
          jobs.get(),
          tasks.stream().mapToLong(ScalingTest::rows).max().orElseThrow(),
          tasks.stream().mapToLong(task -> task.shuffleWriteMetrics().recordsWritten()).sum());
    } finally {
      SPARK.sparkContext().removeSparkListener(listener);
    }
  }

  private static long rows(TaskMetrics task) {
    return Math.max(task.inputMetrics().recordsRead(), task.shuffleReadMetrics().recordsRead());
  }
}
