package dev.varve.cli.command;

import dev.varve.cli.CommandLine;
import java.util.List;

/** One word after {@code varve}. To add one, implement this and list it in {@link CommandLine}. */
public interface Command {

  String name();

  /** One sentence, for {@code --help}. */
  String summary();

  /** What may follow the name. Every command also takes {@code --verbose} and {@code --help}. */
  List<Option> options();

  /** Does the work. What it throws is printed, and decides the exit status. */
  ExitStatus run(Arguments arguments, CommandContext context);
}
