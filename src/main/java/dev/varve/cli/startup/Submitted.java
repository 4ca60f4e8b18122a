package dev.varve.cli.startup;

import java.io.File;
import java.net.URI;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.logging.log4j.Level;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The Spark that {@code spark-submit} set up, taken with its master and settings as they are. */
public final class Submitted implements Platform {

  private @Nullable SparkSession started;

  public static boolean inYarnMaster() {
    return System.getProperty("spark.master", "").equals("yarn") && inCluster();
  }

  private static boolean inCluster() {
    // Kubernetes starts the driver's pod in client mode, and marks it with the second setting.
    return System.getProperty("spark.submit.deployMode", "").equals("cluster")
        || Boolean.getBoolean("spark.kubernetes.submitInDriver");
  }

  @Override
  public Configuration hadoop() {
    return SparkHadoopUtil.get().newConfiguration(new SparkConf());
  }

  @Override
  public void prepareLog(boolean verbose, UnaryOperator<String> redaction) {
    // Spark replaces the log's configuration when it first logs, so that has to come first.
    SparkHadoopUtil.get().log();
    if (SparkLog.isSparksDefault()) {
      SparkLog.setLevel(verbose ? Level.INFO : Level.OFF);
    }
    SparkLog.redactWith(redaction);
  }

  @Override
  public SparkSession spark(boolean catalog) {
    if (SparkSession.getDefaultSession().isDefined()) {
      return SparkSession.getDefaultSession().get();
    }
    Compatibility.delta().check(new SparkConf());
    started = SparkSession.builder().getOrCreate();
    return started;
  }

  /** YARN and Kubernetes copy {@code --files} to the working folder; other masters do not. */
  @Override
  public String locate(String name) {
    if (new File(name).exists()) {
      return name;
    }
    return Arrays.stream(System.getProperty("spark.files", "").split(","))
        .filter(file -> !file.isEmpty())
        .map(file -> new Path(URI.create(file)))
        .filter(file -> file.getName().equals(name))
        .map(Path::toString)
        .findFirst()
        .orElse(name);
  }

  @Override
  public boolean workingFolderIsTemporary() {
    return inCluster();
  }

  @Override
  public void close() {
    if (started != null) {
      started.stop();
    }
  }
}
