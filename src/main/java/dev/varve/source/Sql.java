package dev.varve.source;

import dev.varve.job.Secrets;
import dev.varve.model.InvalidJobException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.collection.Iterator;

/** The Spark SQL that a job holds. */
final class Sql {

  private Sql() {}

  /** Runs a step that parses or resolves a setting's SQL, and blames the setting if it fails. */
  static <T> T analyse(String setting, Callable<T> step) {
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

  /** The columns that an expression reads, each as its name and then the names of its fields. */
  static List<List<String>> references(SparkSession spark, String setting, String sql) {
    List<List<String>> found = new ArrayList<>();
    collect(analyse(setting, () -> spark.sessionState().sqlParser().parseExpression(sql)), found);
    return found;
  }

  private static void collect(Expression expression, List<List<String>> found) {
    if (expression instanceof UnresolvedAttribute column) {
      found.add(list(column.nameParts().iterator()));
    }
    list(expression.children().iterator()).forEach(child -> collect(child, found));
  }

  /** Scala's own converters differ between the versions that Spark is built for. */
  static <T> List<T> list(Iterator<T> items) {
    List<T> list = new ArrayList<>();
    while (items.hasNext()) {
      list.add(items.next());
    }
    return list;
  }
}
