package dev.varve.cli.startup;

import java.util.ResourceBundle;

/** This jar's version, and the versions that it was compiled against. */
public record Build(String version, String spark, String scala, String delta) {

  public static Build current() {
    ResourceBundle build = ResourceBundle.getBundle(Build.class.getPackageName() + ".build");
    return new Build(
        build.getString("version"),
        build.getString("spark"),
        build.getString("scala"),
        build.getString("delta"));
  }

  @Override
  public String toString() {
    return "varve %s (built for Spark %s, Scala %s, Delta Lake %s)"
        .formatted(version, spark, scala, delta);
  }
}
