package dev.varve.cli.startup;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** This jar's version, and the versions that it was compiled against. */
public record Build(String version, String spark, String scala, String delta) {

  public static Build current() {
    Properties build = new Properties();
    try (InputStream in = Build.class.getResourceAsStream("build.properties")) {
      build.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Build(
        build.getProperty("version"),
        build.getProperty("spark"),
        build.getProperty("scala"),
        build.getProperty("delta"));
  }

  @Override
  public String toString() {
    return "varve %s (built for Spark %s, Scala %s, Delta Lake %s)"
        .formatted(version, spark, scala, delta);
  }
}
