package dev.varve.internal.source.shape;

import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.Secrets;
import dev.varve.model.InvalidJobException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;
import scala.collection.Iterator;

/** An expression in the Spark SQL that a job holds. */
public final class Sql {

  private final String text;
  private final Expression parsed;
  private final List<List<String>> references = new ArrayList<>();

  /** Where the text has a star that stands for all columns. */
  private final NavigableSet<Integer> stars = new TreeSet<>();

  private Sql(String text, Expression parsed) {
    this.text = text;
    this.parsed = parsed;
    collect(parsed, Set.of());
  }

  static Sql parse(SparkSession spark, String setting, String text) {
    return new Sql(
        text, analyse(setting, () -> spark.sessionState().sqlParser().parseExpression(text)));
  }

  /** Runs a step that parses or resolves a setting's SQL, and blames the setting if it fails. */
  public static <T> T analyse(String setting, Callable<T> step) {
    try {
      return step.call();
    } catch (AnalysisException e) {
      // Without the cause, whose message repeats the SQL and any secret that was put into it.
      throw new InvalidJobException(
          "%s is not valid: %s."
              .formatted(setting, ReadFailures.firstLine(Secrets.redact(e.getSimpleMessage()))));
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** The columns that it names, each as its name and then the names of its fields. */
  List<List<String>> references() {
    return references;
  }

  /** Whether it computes something from all columns, as {@code xxhash64(*)} does. */
  boolean readsAll() {
    return !stars.isEmpty() && !(parsed instanceof Star);
  }

  /** The text, with the fields of a struct wherever a star stands for all columns. */
  String withStarsOf(String struct) {
    StringBuilder result = new StringBuilder(text);
    stars.descendingSet().forEach(at -> result.insert(at, " " + struct + "."));
    return result.toString();
  }

  /** The argument, if this is {@code inline} of a column or field. */
  Optional<String> inlined() {
    return calls(parsed, "inline")
            && parsed.children().size() == 1
            && parsed.children().head() instanceof UnresolvedAttribute array
        ? Optional.of(array.sql())
        : Optional.empty();
  }

  private void collect(Expression expression, Set<String> variables) {
    if (expression instanceof UnresolvedAttribute column) {
      references.add(list(column.nameParts().iterator()));
    } else if (expression instanceof UnresolvedNamedLambdaVariable name) {
      // The parser takes every name in a lambda for a variable.
      if (!variables.contains(name.nameParts().head())) {
        references.add(list(name.nameParts().iterator()));
      }
    } else if (expression instanceof LambdaFunction lambda) {
      Set<String> inner = ColumnNames.setOf(variables);
      list(lambda.arguments().iterator()).forEach(it -> inner.add(it.name()));
      collect(lambda.function(), inner);
    } else if (expression instanceof Star) {
      int at = text.offsetByCodePoints(0, (Integer) expression.origin().startIndex().get());
      if (text.charAt(at) == '*') {
        stars.add(at);
      }
    } else {
      boolean countsRows = calls(expression, "count");
      list(expression.children().iterator()).stream()
          .filter(child -> !(countsRows && child instanceof Star))
          .forEach(child -> collect(child, variables));
    }
  }

  private static boolean calls(Expression expression, String function) {
    return expression instanceof UnresolvedFunction call
        && call.nameParts().last().equalsIgnoreCase(function);
  }

  /** Scala's own converters differ between the versions that Spark is built for. */
  public static <T> List<T> list(Iterator<T> items) {
    List<T> list = new ArrayList<>();
    while (items.hasNext()) {
      list.add(items.next());
    }
    return list;
  }
}
