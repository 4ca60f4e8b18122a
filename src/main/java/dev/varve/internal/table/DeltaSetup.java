package dev.varve.internal.table;

import dev.varve.model.InvalidJobException;
import java.net.URL;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;

/**
 * Says what to submit when Spark has no Delta that fits it. It knows Delta by name only, so that it
 * runs where Delta is missing.
 *
 * @param spark the major and minor version that is running, such as 4.1
 * @param scala likewise
 */
public record DeltaSetup(String spark, String scala) {

  private static final String EXTENSION = "io.delta.sql.DeltaSparkSessionExtension";
  private static final String CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog";
  private static final Pattern DELTA_JAR =
      Pattern.compile(
          "delta-(?:spark|core)(?:_(\\d\\.\\d+))?_(2\\.\\d+)-(\\d+)\\.(\\d+)[^/]*\\.jar");

  public void check(SparkConf conf) {
    URL found =
        Thread.currentThread()
            .getContextClassLoader()
            .getResource(EXTENSION.replace('.', '/') + ".class");

    Optional<String> problem = problem(found == null ? null : found.toString(), conf);
    if (problem.isPresent()) {
      throw new InvalidJobException(problem.get() + " " + advice());
    }
  }

  /** What is wrong with the Delta at the location {@code delta}, if anything. */
  public Optional<String> problem(@Nullable String delta, SparkConf conf) {
    if (delta == null) {
      return Optional.of("Delta Lake is not on the class path.");
    }
    // A jar of another name is a vendor's build, whose fit only running it can show.
    Matcher jar = DELTA_JAR.matcher(delta);
    if (jar.find() && !fits(jar)) {
      return Optional.of(
          "%s does not fit Spark %s on Scala %s.".formatted(jar.group(), spark, scala));
    }
    if (!conf.get("spark.sql.extensions", "").contains("DeltaSparkSessionExtension")
        || !conf.contains("spark.sql.catalog.spark_catalog")) {
      return Optional.of("Delta Lake is on the class path, but Spark is not set up to use it.");
    }
    return Optional.empty();
  }

  public String advice() {
    String delta =
        spark.startsWith("3.")
            ? "delta-spark_%s:3.3.2".formatted(scala)
            : "delta-spark_%s_%s:4.4.1".formatted(spark, scala);
    return """
        Give spark-submit:
          --packages io.delta:%s
          --conf spark.sql.extensions=%s
          --conf spark.sql.catalog.spark_catalog=%s"""
        .formatted(delta, EXTENSION, CATALOG);
  }

  private boolean fits(Matcher jar) {
    if (!jar.group(2).equals(scala)) {
      return false;
    }
    if (jar.group(1) != null) {
      return jar.group(1).equals(spark);
    }
    // Up to Delta 4.0 the jar's name does not say which Spark it is for.
    String release = jar.group(3) + "." + jar.group(4);
    if (jar.group(3).equals("4")) {
      return spark.startsWith("4.") && release.equals("4.0") == spark.equals("4.0");
    }
    return jar.group(3).equals("3") && spark.equals("3.5");
  }
}
