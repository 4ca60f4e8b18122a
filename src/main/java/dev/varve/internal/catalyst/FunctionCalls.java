package dev.varve.internal.catalyst;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/** The functions that parsed SQL calls, also in its subqueries. Each is the parts of its name. */
final class FunctionCalls {
  private FunctionCalls() {}

  static Stream<List<String>> in(TreeNode<?> node) {
    Stream.Builder<TreeNode<?>> below = Stream.builder();
    ScalaSeqs.stream(node.children()).forEach(it -> below.add((TreeNode<?>) it));
    if (node instanceof LogicalPlan plan) {
      ScalaSeqs.stream(plan.expressions()).forEach(below::add);
    }
    if (node instanceof UnresolvedWith with) {
      ScalaSeqs.stream(with.innerChildren()).forEach(below::add);
    }
    if (node instanceof PlanExpression<?> subquery) {
      below.add(subquery.plan());
    }
    Stream<List<String>> own =
        node instanceof UnresolvedFunction call
            ? Stream.of(ScalaSeqs.stream(call.nameParts()).toList())
            : Stream.empty();
    return Stream.concat(own, below.build().flatMap(FunctionCalls::in));
  }
}
