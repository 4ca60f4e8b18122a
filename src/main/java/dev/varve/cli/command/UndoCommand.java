package dev.varve.cli.command;

import dev.varve.Varve;
import dev.varve.cli.output.Console;
import dev.varve.cli.output.LoadText;
import dev.varve.cli.output.TextTable;
import dev.varve.model.PastLoad;
import dev.varve.model.UndoReport;
import java.util.Optional;

/** {@code varve undo}. */
public final class UndoCommand extends Command {

  private static final Option TO =
      Option.value("to", "LOAD_ID", "return to the state after this load");

  public UndoCommand() {
    super("undo", "Take back the last load, or all loads after one.", Option.JOB, TO);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {

    Optional<Integer> to = arguments.count(TO);
    Varve varve = context.varve(context.job(arguments.get(Option.JOB)));
    UndoReport report = to.isPresent() ? varve.undoTo(to.get()) : varve.undo();
    Console console = context.console();
    for (PastLoad load : report.undone()) {
      console.result(
          load.inputs().isEmpty()
              ? "Undid load " + load.loadId() + "."
              : TextTable.printable(
                  "Undid load %d. Pending again: %s."
                      .formatted(load.loadId(), LoadText.inputs(load.inputs(), varve.job()))));
    }
    console.result(
        report.lastLoad() == null
            ? report.dimension() + " is empty. It keeps its columns, key and layout."
            : report.dimension() + " is as it was after load " + report.lastLoad() + ".");
    return ExitStatus.DONE;
  }
}
