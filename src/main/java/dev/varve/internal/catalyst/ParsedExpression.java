package dev.varve.internal.catalyst;

import dev.varve.internal.schema.FieldPath;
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
import org.apache.spark.sql.catalyst.analysis.UnresolvedExtractValue;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.unsafe.types.UTF8String;

/** What the text of a SQL expression reads, before it meets any rows. */
public final class ParsedExpression {

  private final String text;
  private final ParserInterface parser;
  private final Expression parsed;
  private final List<List<String>> references = new ArrayList<>();

  private final List<List<String>> spreads = new ArrayList<>();

  /** Where the text has a star that stands for all columns. */
  private final NavigableSet<Integer> stars = new TreeSet<>();

  public ParsedExpression(SparkSession spark, String text) throws AnalysisException {
    this.text = text;
    this.parser = spark.sessionState().sqlParser();
    this.parsed = parser.parseExpression(text);
    collect(parsed, Set.of());
  }

  public String text() {
    return text;
  }

  /** The columns that it names, each as its name and then the names of its fields. */
  public List<List<String>> references() {
    return references;
  }

  /** The functions that it calls, each as the parts of its name. */
  public List<List<String>> functions() {
    return FunctionCalls.in(parsed).toList();
  }

  /** The structs whose fields it takes with a star, as {@code after.*} does. */
  public List<List<String>> spreads() {
    return spreads;
  }

  /** Whether it is a star and no more, with or without a struct before it. */
  public boolean isStar() {
    return parsed instanceof Star;
  }

  /** Whether it computes something from all columns, as {@code xxhash64(*)} does. */
  public boolean readsAll() {
    return !stars.isEmpty() && !isStar();
  }

  /** The text, with the fields of a struct wherever a star stands for all columns. */
  public String withStarsOf(String struct) {
    StringBuilder result = new StringBuilder(text);
    stars.descendingSet().forEach(at -> result.insert(at, " " + struct + "."));
    return result.toString();
  }

  /** The argument, if this is {@code inline} of a column or field. */
  public Optional<List<String>> inlined() {
    return calls(parsed, "inline") && parsed.children().size() == 1
        ? path(parsed.children().head())
        : Optional.empty();
  }

  /** The column or field, if it is no more than one. */
  public Optional<List<String>> path() {
    return path(parsed);
  }

  /** What {@code a.b} or {@code a['b']} names. */
  private static Optional<List<String>> path(Expression expression) {
    if (expression instanceof UnresolvedExtractValue part
        && part.extraction() instanceof Literal name
        && name.value() instanceof UTF8String field) {
      return path(part.child()).map(it -> FieldPath.below(it, field.toString()));
    }
    return expression instanceof UnresolvedAttribute column
        ? Optional.of(ScalaSeqs.stream(column.nameParts()).toList())
        : Optional.empty();
  }

  private void collect(Expression expression, Set<String> variables) throws AnalysisException {
    Optional<List<String>> path = path(expression);
    if (path.isPresent()) {
      references.add(path.get());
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
      } else {
        String struct = text.substring(at).split("\\.\\s*\\*", 2)[0];
        spreads.add(ScalaSeqs.stream(parser.parseMultipartIdentifier(struct)).toList());
      }
    } else {
      boolean countsRows = calls(expression, "count");
      for (Expression child : ScalaSeqs.stream(expression.children()).toList()) {
        if (!(countsRows && child instanceof Star)) {
          collect(child, variables);
        }
      }
    }
  }

  private static boolean calls(Expression expression, String function) {
    return expression instanceof UnresolvedFunction call
        && call.nameParts().last().equalsIgnoreCase(function);
  }
}
