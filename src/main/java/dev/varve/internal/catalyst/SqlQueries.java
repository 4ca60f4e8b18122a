package dev.varve.internal.catalyst;

import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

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
    parse(spark, sql);
    return spark.sql(statement(sql));
  }

  /**
   * The functions that a query calls, each as the parts of its name. Nothing is resolved or run.
   */
  public static List<List<String>> functions(SparkSession spark, String sql)
      throws AnalysisException {
    return FunctionCalls.in(parse(spark, sql)).toList();
  }

  /** A table's name, taken apart as {@code SparkSession.table} does. */
  public static List<String> nameParts(SparkSession spark, String table) throws AnalysisException {
    return ScalaSeqs.stream(spark.sessionState().sqlParser().parseMultipartIdentifier(table))
        .toList();
  }

  private static LogicalPlan parse(SparkSession spark, String sql) throws AnalysisException {
    return spark.sessionState().sqlParser().parseQuery(statement(sql));
  }

  private static String statement(String sql) {
    return sql.strip().replaceFirst(";+$", "");
  }
}
