package dev.varve.internal.catalyst;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** What only the plan of a DataFrame tells about it. */
public final class AnalyzedPlans {

  private AnalyzedPlans() {}

  /** Whether the rows are sure to come out the same a second time. */
  public static boolean isRepeatable(Dataset<Row> rows) {
    LogicalPlan plan = rows.queryExecution().analyzed();
    return plan.deterministic()
        && !plan.containsPattern(TreePattern.CURRENT_LIKE())
        && !plan.containsPattern(TreePattern.PLAN_EXPRESSION());
  }

  /** Whether the last {@code select} was of a generator, such as {@code explode}. */
  public static boolean selectsGenerator(Dataset<Row> rows) {
    return rows.queryExecution().analyzed().children().head() instanceof Generate;
  }
}
