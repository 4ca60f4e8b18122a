package dev.varve.cli.command;

import dev.varve.cli.output.Console;
import dev.varve.cli.output.LoadJson;
import dev.varve.cli.output.LoadText;
import dev.varve.cli.output.TextTable;
import dev.varve.internal.text.CountNames;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.model.Counts;
import dev.varve.model.PastLoad;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** {@code varve loads}. */
public final class PastLoadsCommand extends Command {

  public PastLoadsCommand() {
    super("loads", "List past loads.", Option.JOBS, Option.JSON);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    EachJob jobs = new EachJob(arguments, context);
    return jobs.run(job -> list(job, jobs, arguments, context));
  }

  private static ExitStatus list(
      Job job, EachJob jobs, Arguments arguments, CommandContext context) {
    List<PastLoad> loads = context.varve(job).loads();
    Console console = context.console();
    if (loads.isEmpty()) {
      console.message(job.name() + " has no loads yet.");
    } else if (arguments.has(Option.JSON)) {
      loads.forEach(load -> console.result(LoadJson.of(job.name(), load).toString()));
    } else {
      List<String> header =
          new ArrayList<>(List.of("load", "action", "committed", "as of", "input"));
      header.addAll(CountNames.columns(Counts.NONE).keySet());
      TextTable table = new TextTable(header);
      loads.forEach(load -> table.add(cells(load, job)));
      console.result(jobs.titled(job, table.toString()));
    }
    return ExitStatus.DONE;
  }

  private static List<String> cells(PastLoad load, Job job) {
    ZoneId zone = job.timezone();
    List<String> cells = new ArrayList<>();
    cells.add(Objects.toString(load.loadId(), ""));
    cells.add(Wording.word(load.action()) + (load.undone() ? " (undone)" : ""));
    cells.add(Wording.time(load.committedAt(), zone));
    cells.add(load.asOf() == null ? "" : Wording.exactTime(load.asOf(), zone));
    cells.add(inputs(load, job));
    CountNames.columns(load.counts()).values().forEach(count -> cells.add(String.valueOf(count)));
    return cells;
  }

  private static String inputs(PastLoad load, Job job) {
    StringJoiner text = new StringJoiner(", ");
    if (!load.inputs().isEmpty()) {
      text.add(LoadText.inputs(load.inputs(), job));
    }
    if (!load.skipped().isEmpty()) {
      text.add("skipped " + LoadText.inputs(load.skipped(), job));
    }
    return text.toString();
  }
}
