package dev.varve.internal.catalyst;

import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs a user's query apart from the user's session. */
public final class SqlQueries {

  private SqlQueries() {}

  /**
   * A session with settings of its own that, unlike {@code newSession}, has the temporary views.
   */
  public static SparkSession cloneSession(SparkSession spark) {
    return spark.emptyDataFrame().queryExecution().sparkSession().cloneSession();
  }

  /** Refuses a command such as DROP TABLE, which {@code sql} would run on sight. */
  public static Dataset<Row> query(SparkSession spark, String sql) throws AnalysisException {
    String statement = sql.strip().replaceFirst(";+$", "");
    spark.sessionState().sqlParser().parseQuery(statement);
    return spark.sql(statement);
  }
}
