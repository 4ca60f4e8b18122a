package dev.varve.cli.command;

import dev.varve.internal.text.Typos;
import dev.varve.model.InvalidJobException;
import java.util.List;
import java.util.stream.Collectors;
import scala.Tuple2;
import scala.collection.JavaConverters;
import scala.runtime.BoxedUnit;
import scopt.OEffect;
import scopt.OParser;
import scopt.OParserBuilder;
import scopt.Read$;

/** One command's grammar. All that touches Scopt, and so Scala's types, is here. */
public record Syntax(String name, String summary, List<Option> options) {

  public static final Option VERBOSE = Option.flag("verbose", "show Spark's log and stack traces");
  static final Option HELP = Option.flag("help", "print this text");

  private OParser<BoxedUnit, Arguments> parser() {
    OParserBuilder<Arguments> builder = OParser.builder();
    OParser<BoxedUnit, Arguments> all = builder.programName("varve " + name);
    for (Option option : options) {
      all = all.$plus$plus(define(builder, option));
    }
    return all;
  }

  public String help() {
    return summary + "\n\n" + OParser.usage(parser());
  }

  public Arguments parse(List<String> words) {
    // Scopt drops a flag's value, and so would read --force=false as --force.
    for (Option option : options) {
      if (option.form() == Option.Form.FLAG
          && words.stream().anyMatch(word -> word.matches("(?s)" + option + "[=:].*"))) {
        throw new InvalidJobException(option + " takes no value. Give it bare, or leave it out.");
      }
    }
    Tuple2<scala.Option<Arguments>, scala.collection.immutable.List<OEffect>> result =
        OParser.runParser(parser(), JavaConverters.asScalaBuffer(words), Arguments.NONE);
    if (result._1().isDefined()) {
      return result._1().get();
    }
    String problems =
        JavaConverters.seqAsJavaList(result._2()).stream()
            .filter(OEffect.ReportError.class::isInstance)
            .map(effect -> explain(((OEffect.ReportError) effect).msg()))
            .collect(Collectors.joining(" "));
    throw new InvalidJobException("%s See varve %s --help.".formatted(problems, name));
  }

  private String explain(String problem) {
    String unknown = "Unknown option ";
    if (!problem.startsWith(unknown)) {
      return problem + ".";
    }
    String typed = problem.substring(unknown.length()).replaceFirst("=.*", "");
    String nearest = Typos.nearest(typed, options.stream().map(Option::toString).toList());
    return nearest.equals(typed)
        ? typed + " is given twice."
        : "%s. Did you mean %s?".formatted(problem, nearest);
  }

  private static OParser<?, Arguments> define(OParserBuilder<Arguments> builder, Option option) {
    OParser<?, Arguments> defined =
        switch (option.form()) {
          case FLAG ->
              builder
                  .opt(option.name(), Read$.MODULE$.unitRead())
                  .action((unit, given) -> given.with(option, ""));
          case VALUE ->
              builder
                  .opt(option.name(), Read$.MODULE$.stringRead())
                  .valueName(option.valueName())
                  .action((value, given) -> given.with(option, checked(option, value)));
          case OPERAND ->
              builder
                  .arg(option.name() + (option.repeats() ? "..." : ""), Read$.MODULE$.stringRead())
                  .action((value, given) -> given.with(option, checked(option, value)));
        };
    return defined
        .text(option.help())
        .minOccurs(option.needed() ? 1 : 0)
        .maxOccurs(option.repeats() ? Integer.MAX_VALUE : 1);
  }

  /** An unset shell variable leaves no value, and "--report --dry-run" must not load for real. */
  private static String checked(Option option, String value) {
    if (value.isEmpty() || value.startsWith("--")) {
      throw new InvalidJobException(option + " needs a value");
    }
    return value;
  }
}
