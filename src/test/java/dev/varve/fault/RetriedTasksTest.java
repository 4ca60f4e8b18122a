package dev.varve.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Bed;
import dev.varve.TestSpark;
import dev.varve.model.Counts;
import dev.varve.model.LoadListener;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every task of a comparison fails once, after it has cached its block. */
@Tag("ci")
public class RetriedTasksTest implements SparkPlugin, ExecutorPlugin, LoadListener {

  private static final AtomicInteger FAILURES = new AtomicInteger();
  private static volatile boolean comparing;

  @Test
  void theTableAndTheCountsAreRight() throws IOException, InterruptedException {
    try (Child driver = Child.java(RetriedTasksTest.class, List.of(), List.of())) {
      assertThat(driver.finish()).contains("All as expected.");
    }
  }

  /** Runs in a process of its own, since only a new context can be told to retry. */
  public static void main(String[] arguments) {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2,4]")
            .config("spark.plugins", RetriedTasksTest.class.getName())
            .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.varve.compare.wholeRows", 0)
            .getOrCreate();
    Bed bed = Bed.of(spark, TestSpark.scratch(), "");

    assertThat(load(bed, 1, "A:red B:red C:red D:red"))
        .isEqualTo(new Counts(4, 4, 0, 0, 0, 0, 0, 0, 0, 0));
    assertThat(load(bed, 2, "A:red B:blue C:red E:red"))
        .isEqualTo(new Counts(4, 1, 1, 0, 1, 0, 2, 0, 0, 0));
    spark.conf().set("spark.varve.compare.broadcastMembers", 0);
    assertThat(load(bed, 3, "A:red B:blue C:blue F:red"))
        .isEqualTo(new Counts(4, 1, 1, 0, 1, 0, 2, 0, 0, 0));

    assertThat(bed.histories().values())
        .containsExactly(
            "red[1,)", "red[1,2) blue[2,)", "red[1,3) blue[3,)", "red[1,2)", "red[2,3)", "red[3,)");
    assertThat(bed.varve().audit().violations()).isEmpty();
    assertThat(FAILURES).hasValueGreaterThan(10);
    System.out.println("All as expected.");
    spark.stop();
  }

  private static Counts load(Bed bed, int day, String members) {
    return bed.varve()
        .loadSnapshot(Bed.members(members), Bed.on(day).withListener(new RetriedTasksTest()))
        .counts();
  }

  @Override
  public void step(String what) {
    comparing = what.equals("comparing");
  }

  @Override
  public void onTaskStart() {
    if (comparing && TaskContext.get().attemptNumber() == 0) {
      TaskCompletionListener fail =
          task -> {
            throw new IllegalStateException(
                "Failure " + FAILURES.incrementAndGet() + ", on purpose.");
          };
      TaskContext.get().addTaskCompletionListener(fail);
    }
  }

  @Override
  public DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return this;
  }
}
