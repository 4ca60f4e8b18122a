package dev.varve.bench;

import dev.varve.cli.LauncherSpark;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.SparkSession;

/** The program behind {@code bench/run}: warms up, runs the cases and prints a Markdown table. */
public final class Benchmark {

  private static final long WARM_UP_MEMBERS = 100_000;

  private Benchmark() {}

  public static void main(String[] words) {
    Settings settings;
    try {
      settings = Settings.parse(words);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
      return;
    }
    SparkSession spark = LauncherSpark.start(Settings.home());
    try {
      run(spark, settings);
    } finally {
      spark.stop();
    }
  }

  private static void run(SparkSession spark, Settings settings) {
    Scratch scratch = new Scratch(settings.scratch());
    if (settings.rebuild()) {
      scratch.forget(VarveLoader.NAME);
    }
    Meter meter = new Meter(spark);
    Bench real = new Bench(spark, settings, scratch, new Race(settings, scratch, meter, true));
    Settings small = settings.forWarmUp(WARM_UP_MEMBERS);
    Bench warmUp = new Bench(spark, small, scratch, new Race(small, scratch, meter, false));

    Results.printHeader(spark, settings);
    Set<Case> warm = new HashSet<>();
    for (Case next : settings.cases()) {
      if (settings.members() > WARM_UP_MEMBERS) {
        next.warmUp().stream().filter(warm::add).forEach(it -> it.run(warmUp));
      }
      next.run(real);
    }
  }
}
