package dev.varve;

import dev.varve.internal.plan.compare.Comparison;
import dev.varve.internal.spark.ScopedConf;
import org.apache.spark.sql.SparkSession;

/**
 * The ways of comparing, each in a session that treats a tiny table as production treats a large
 * one: with generated code, adaptive plans and deletion vectors.
 */
public enum Way {
  WHOLE(Long.MAX_VALUE, 0),
  BROADCAST(-1, Long.MAX_VALUE),
  JOIN(-1, -1);

  @SuppressWarnings("ImmutableEnumChecker") // It is set up here, and tests leave it as it is.
  private final SparkSession spark = TestSpark.SPARK.newSession();

  Way(long wholeRows, long broadcastMembers) {
    spark.conf().set("spark.varve.compare.wholeRows", wholeRows);
    spark.conf().set("spark.varve.compare.broadcastMembers", broadcastMembers);
    spark.conf().set(Comparison.SHORTCUTS, wholeRows >= 0 || broadcastMembers >= 0);
    spark.conf().set(ScopedConf.FEW_ROWS, -1);
    spark.conf().set("spark.sql.codegen.wholeStage", true);
    spark.conf().set("spark.sql.codegen.factoryMode", "FALLBACK");
  }

  public SparkSession spark() {
    return spark;
  }

  /** A new dimension that is loaded this way. */
  public Bed bed(String settings) {
    return Bed.of(spark, TestSpark.scratch(), settings);
  }
}
