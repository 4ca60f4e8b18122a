package dev.varve.cli.command;

import java.util.List;

/** One word after {@code varve}. To add one, extend this and list it in {@code CommandLine}. */
public abstract class Command {

  private final String name;
  private final String summary;
  private final List<Option> options;

  /**
   * Declares a command.
   *
   * @param summary one sentence, for {@code --help}
   * @param options what may follow the name, beside {@code --verbose} and {@code --help}
   */
  Command(String name, String summary, Option... options) {
    this.name = name;
    this.summary = summary;
    this.options = List.of(options);
  }

  public String name() {
    return name;
  }

  public String summary() {
    return summary;
  }

  List<Option> options() {
    return options;
  }

  /** Does the work. What it throws is printed, and decides the exit status. */
  public abstract ExitStatus run(Arguments arguments, CommandContext context);
}
