package dev.varve.fault;

import static dev.varve.TestSpark.SPARK;
import static org.apache.spark.sql.functions.max;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Bed;
import dev.varve.TestSpark;
import dev.varve.Varve;
import dev.varve.model.AuditReport;
import dev.varve.model.LoadOptions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An executor dies inside the MERGE, with its share of the change set and of the shuffles. */
@Tag("ci")
public class LostExecutorTest {

  /** Enough to take the paths of a large table. */
  private static final int MEMBERS = 60_000;

  private static final String LOST = "An executor was lost.";

  private static Dataset<Row> firstDay(SparkSession spark) {
    return spark.range(0, MEMBERS, 1, 4).selectExpr("id", "'red' AS colour");
  }

  /** 1,000 members go, 1,000 come, and every tenth is blue. */
  private static Dataset<Row> secondDay(SparkSession spark) {
    return spark
        .range(1_000, MEMBERS + 1_000, 1, 4)
        .selectExpr("id", "if(id % 10 = 0, 'blue', 'red') AS colour");
  }

  /** The driver on the cluster. It takes the job file and the source. */
  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    spark.sparkContext().addSparkListener(new Killer());
    Varve.of(spark, arguments[0]).load(LoadOptions.DEFAULT.withAsOf(Instant.parse(arguments[1])));
    spark.stop();
  }

  /** Kills the executor that gets the first task once the MERGE writes its rows. */
  private static final class Killer extends SparkListener {
    private boolean writing;
    private boolean done;

    @Override
    public void onJobStart(SparkListenerJobStart job) {
      String description = job.properties().getProperty("spark.job.description", "");
      writing |= description.matches("(?is).*MERGE.*writing.*");
    }

    @Override
    public void onTaskStart(SparkListenerTaskStart task) {
      if (writing && !done) {
        done = true;
        // On a local cluster the executors are children of the driver.
        List<String> id = List.of("--executor-id", task.taskInfo().executorId());
        ProcessHandle.current()
            .children()
            .filter(child -> Collections.indexOfSubList(words(child), id) >= 0)
            .forEach(ProcessHandle::destroyForcibly);
      }
    }

    @Override
    public void onExecutorRemoved(SparkListenerExecutorRemoved executor) {
      System.out.println(LOST);
    }

    private static List<String> words(ProcessHandle process) {
      return process.info().arguments().map(List::of).orElse(List.of());
    }
  }

  @Test
  void theLoadEndsWithTheRightRowsAndKeys() throws IOException, InterruptedException {
    Bed bed = Bed.of("");
    bed.snapshot(1, firstDay(SPARK));
    secondDay(SPARK).write().parquet(bed.folder().resolve("today").toString());
    Path job =
        Files.writeString(
            bed.folder().resolve("dim.yaml"),
            "key: [id]\ntarget: {path: dim}\nsnapshots: {path: today, format: parquet}");

    try (Child driver = Child.start(submit(job.toString(), Bed.day(2).toString()))) {
      assertThat(driver.finish()).contains(LOST);
    }

    Dataset<Row> current = bed.varve().table().where("is_current").select("id", "colour");
    assertThat(current.exceptAll(secondDay(SPARK)).count()).isZero();
    AuditReport audit = bed.varve().audit();
    assertThat(audit.violations()).isEmpty();
    assertThat(audit.current()).isEqualTo(MEMBERS);
    assertThat(audit.rows()).isEqualTo(MEMBERS + 1_000 + 5_900);
    assertThat(bed.varve().table().agg(max("surrogate_key")).first().getLong(0))
        .isEqualTo(audit.rows());
  }

  private static ProcessBuilder submit(String... arguments) {
    List<String> ours =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .filter(it -> it.matches(".*(classes|/(delta-|unitycatalog|snakeyaml)[^/]*\\.jar)"))
            .toList();
    String classPath = String.join(File.pathSeparator, ours);
    String sparkSubmit =
        Objects.requireNonNull(System.getProperty("varve.sparkSubmit"), "Set varve.sparkSubmit.");
    List<String> command =
        new ArrayList<>(List.of(sparkSubmit, "--master", "local-cluster[2,1,1024]"));
    Stream.of(
            "spark.driver.extraClassPath=" + classPath,
            "spark.executor.extraClassPath=" + classPath,
            "spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
            "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
            "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.ui.enabled=false",
            "spark.log.level=WARN",
            "spark.databricks.delta.snapshotPartitions=1",
            // Both executors are to hold a part of the change set.
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.cores.max=2",
            "spark.sql.shuffle.partitions=4",
            "spark.sql.adaptive.coalescePartitions.enabled=false")
        .forEach(setting -> command.addAll(List.of("--conf", setting)));
    // The class is on the class path already, but spark-submit insists on a jar.
    String jar = ours.stream().filter(it -> it.contains("snakeyaml")).findAny().orElseThrow();
    command.addAll(List.of("--class", LostExecutorTest.class.getName(), jar));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(TestSpark.scratch().toFile());
    builder
        .environment()
        .putAll(Map.of("SPARK_SCALA_VERSION", "2.13", "SPARK_LOCAL_IP", "127.0.0.1"));
    return builder;
  }
}
