package dev.varve.cli.command;

import dev.varve.cli.output.CellText;
import dev.varve.cli.output.Console;
import dev.varve.cli.output.LoadJson;
import dev.varve.cli.output.LoadText;
import dev.varve.cli.output.TextTable;
import dev.varve.internal.report.CountColumns;
import dev.varve.job.Job;
import dev.varve.model.PastLoad;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** {@code varve loads}. */
public final class PastLoadsCommand extends Command {

  private static final List<String> HEADER =
      List.of(
          "load",
          "action",
          "committed",
          "as of",
          "input",
          "read",
          "new",
          "changed",
          "overwritten",
          "closed",
          "returned",
          "moved",
          "quarantined");

  public PastLoadsCommand() {
    super("loads", "List past loads.", Option.JOB, Option.JSON);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    Job job = context.job(arguments.get(Option.JOB));
    List<PastLoad> loads = context.varve(job).loads();
    Console console = context.console();
    if (loads.isEmpty()) {
      console.message(job.name() + " has no loads yet.");
    } else if (arguments.has(Option.JSON)) {
      loads.forEach(load -> console.result(LoadJson.of(job.name(), load).toString()));
    } else {
      TextTable table = new TextTable(HEADER);
      loads.forEach(load -> table.add(cells(load, new CellText(job.timezone()))));
      console.result(table.toString());
    }
    return ExitStatus.DONE;
  }

  private static List<String> cells(PastLoad load, CellText values) {
    List<String> cells = new ArrayList<>();
    cells.add(Objects.toString(load.loadId(), ""));
    cells.add(LoadJson.word(load.action()) + (load.undone() ? " (undone)" : ""));
    cells.add(values.brief(load.committedAt().truncatedTo(ChronoUnit.SECONDS)));
    cells.add(load.asOf() == null ? "" : values.brief(load.asOf()));
    cells.add(inputs(load));
    CountColumns.of(load.counts()).forEach(count -> cells.add(String.valueOf(count)));
    return cells;
  }

  private static String inputs(PastLoad load) {
    StringJoiner text = new StringJoiner(", ");
    if (!load.inputs().isEmpty()) {
      text.add(LoadText.inputs(load.inputs()));
    }
    if (!load.skipped().isEmpty()) {
      text.add("skipped " + LoadText.inputs(load.skipped()));
    }
    return text.toString();
  }
}
