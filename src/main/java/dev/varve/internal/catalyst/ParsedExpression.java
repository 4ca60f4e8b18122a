package dev.varve.internal.catalyst;

import dev.varve.internal.text.ColumnNames;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;

/** What the text of a SQL expression reads, before it meets any rows. */
public final class ParsedExpression {

  private final String text;
  private final Expression parsed;
  private final List<List<String>> references = new ArrayList<>();

  /** Where the text has a star that stands for all columns. */
  private final NavigableSet<Integer> stars = new TreeSet<>();

  public ParsedExpression(SparkSession spark, String text) throws AnalysisException {
    this.text = text;
    this.parsed = spark.sessionState().sqlParser().parseExpression(text);
    collect(parsed, Set.of());
  }

  public String text() {
    return text;
  }

  /** The columns that it names, each as its name and then the names of its fields. */
  public List<List<String>> references() {
    return references;
  }

  /** Whether it computes something from all columns, as {@code xxhash64(*)} does. */
  public boolean readsAll() {
    return !stars.isEmpty() && !(parsed instanceof Star);
  }

  /** The text, with the fields of a struct wherever a star stands for all columns. */
  public String withStarsOf(String struct) {
    StringBuilder result = new StringBuilder(text);
    stars.descendingSet().forEach(at -> result.insert(at, " " + struct + "."));
    return result.toString();
  }

  /** The argument, if this is {@code inline} of a column or field. */
  public Optional<String> inlined() {
    return calls(parsed, "inline")
            && parsed.children().size() == 1
            && parsed.children().head() instanceof UnresolvedAttribute array
        ? Optional.of(array.sql())
        : Optional.empty();
  }

  private void collect(Expression expression, Set<String> variables) {
    if (expression instanceof UnresolvedAttribute column) {
      references.add(ScalaSeqs.stream(column.nameParts()).toList());
    } else if (expression instanceof UnresolvedNamedLambdaVariable name) {
      // The parser takes every name in a lambda for a variable.
      if (!variables.contains(name.nameParts().head())) {
        references.add(ScalaSeqs.stream(name.nameParts()).toList());
      }
    } else if (expression instanceof LambdaFunction lambda) {
      Set<String> inner = ColumnNames.setOf(variables);
      ScalaSeqs.stream(lambda.arguments()).forEach(it -> inner.add(it.name()));
      collect(lambda.function(), inner);
    } else if (expression instanceof Star) {
      int at = text.offsetByCodePoints(0, (Integer) expression.origin().startIndex().get());
      if (text.charAt(at) == '*') {
        stars.add(at);
      }
    } else {
      boolean countsRows = calls(expression, "count");
      ScalaSeqs.stream(expression.children())
          .filter(child -> !(countsRows && child instanceof Star))
          .forEach(child -> collect(child, variables));
    }
  }

  private static boolean calls(Expression expression, String function) {
    return expression instanceof UnresolvedFunction call
        && call.nameParts().last().equalsIgnoreCase(function);
  }
}
