package dev.varve.cli;

import dev.varve.cli.command.AdoptCommand;
import dev.varve.cli.command.AuditCommand;
import dev.varve.cli.command.Command;
import dev.varve.cli.command.CommandContext;
import dev.varve.cli.command.DiffCommand;
import dev.varve.cli.command.EraseCommand;
import dev.varve.cli.command.ExitStatus;
import dev.varve.cli.command.InitCommand;
import dev.varve.cli.command.LoadCommand;
import dev.varve.cli.command.LookupCommand;
import dev.varve.cli.command.MaintainCommand;
import dev.varve.cli.command.PastLoadsCommand;
import dev.varve.cli.command.ReportCommand;
import dev.varve.cli.command.ShowCommand;
import dev.varve.cli.command.Syntax;
import dev.varve.cli.command.UndoCommand;
import dev.varve.cli.command.ValidateCommand;
import dev.varve.cli.output.Console;
import dev.varve.cli.startup.Build;
import dev.varve.cli.startup.Compatibility;
import dev.varve.cli.startup.Platform;
import dev.varve.internal.text.Typos;
import dev.varve.model.InvalidJobException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;

/** Finds the command that the words name, runs it, and turns a failure into a message. */
public final class CommandLine {

  private static final List<Command> COMMANDS =
      List.of(
          new LoadCommand(),
          new ShowCommand(),
          new PastLoadsCommand(),
          new AuditCommand(),
          new DiffCommand(),
          new AdoptCommand(),
          new UndoCommand(),
          new EraseCommand(),
          new MaintainCommand(),
          new LookupCommand(),
          new ReportCommand(),
          new InitCommand(),
          new ValidateCommand());

  private CommandLine() {}

  /** Runs a command on the caller's session, which stays open, and returns its exit status. */
  public static int run(SparkSession spark, PrintStream out, PrintStream err, String... words) {
    return run(new Platform.Given(spark), new Console(out, err, false), List.of(words)).code();
  }

  static ExitStatus run(Platform platform, Console console, List<String> words) {
    boolean verbose = words.contains(Syntax.VERBOSE.toString());
    CommandContext context = new CommandContext(platform, console, verbose);
    try {
      ExitStatus status = dispatch(words, context);
      console.checkWritten();
      return status;
    } catch (Throwable e) {
      context.printFailure("varve", e);
      return ExitStatus.of(e);
    }
  }

  private static ExitStatus dispatch(List<String> words, CommandContext context) {
    List<String> rest = new ArrayList<>(words);
    boolean help = rest.removeIf(List.of("--help", "-h")::contains);
    String name = rest.stream().filter(word -> !word.startsWith("-")).findFirst().orElse("");
    rest.remove(name);
    if (name.equals("help")) {
      rest.add("--help");
      return dispatch(rest, context);
    }
    if (name.isEmpty()) {
      return withoutCommand(help, rest, context.console());
    }
    Command command = find(name);
    Compatibility.checkScala();
    Syntax syntax = command.syntax();
    if (help) {
      context.console().result(syntax.help());
      return ExitStatus.DONE;
    }
    return command.run(syntax.parse(rest), context);
  }

  private static ExitStatus withoutCommand(boolean help, List<String> words, Console console) {
    if (help || words.contains("--version")) {
      console.result(help ? overview() : Build.current().toString());
      return ExitStatus.DONE;
    }
    console.message(overview());
    return ExitStatus.INVALID;
  }

  private static Command find(String name) {
    for (Command command : COMMANDS) {
      if (command.syntax().name().equals(name)) {
        return command;
      }
    }
    String meant =
        name.matches("(?i).*\\.ya?ml")
            ? "load " + name
            : Typos.nearest(name, COMMANDS.stream().map(it -> it.syntax().name()).toList());
    throw new InvalidJobException(
        "Unknown command \"%s\". Did you mean \"%s\"? See varve --help.".formatted(name, meant));
  }

  private static String overview() {
    return """
        Varve keeps slowly changing dimensions in Delta Lake.

        Usage: varve COMMAND [options]

        %s

        varve COMMAND --help lists a command's options; varve --version prints the version.
        Exit status: 0 done, 2 wrong arguments or job file, 3 data refused, audit failed or
        tables differ, 4 lost to other writers, 1 anything else."""
        .formatted(
            COMMANDS.stream()
                .map(Command::syntax)
                .map(it -> "  %-9s %s".formatted(it.name(), it.summary()))
                .collect(Collectors.joining("\n")));
  }
}
