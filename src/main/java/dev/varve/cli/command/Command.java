package dev.varve.cli.command;

import java.util.List;
import org.apache.commons.lang3.ArrayUtils;

/** One word after {@code varve}. To add one, extend this and list it in {@code CommandLine}. */
public abstract class Command {

  private final Syntax syntax;

  /**
   * Declares a command.
   *
   * @param summary one sentence, for {@code --help}
   * @param options what may follow the name, beside {@code --verbose} and {@code --help}
   */
  Command(String name, String summary, Option... options) {
    this.syntax =
        new Syntax(name, summary, List.of(ArrayUtils.addAll(options, Syntax.VERBOSE, Syntax.HELP)));
  }

  public Syntax syntax() {
    return syntax;
  }

  /** Does the work. What it throws is printed, and decides the exit status. */
  public abstract ExitStatus run(Arguments arguments, CommandContext context);
}
