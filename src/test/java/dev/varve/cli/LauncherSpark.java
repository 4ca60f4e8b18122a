package dev.varve.cli;

import dev.varve.cli.startup.Embedded;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Gives the benchmark the session that {@code ./varve} would start. */
public final class LauncherSpark {

  private LauncherSpark() {}

  public static SparkSession start(Path home) {
    return new Embedded(home.resolve("conf/embedded.properties")).spark(false);
  }
}
