package dev.varve.cli.command;

import dev.varve.cli.output.Console;
import dev.varve.cli.output.TextTable;
import dev.varve.job.Job;
import dev.varve.model.AdoptReport;

/** {@code varve adopt}. */
public final class AdoptCommand extends Command {

  private static final Option DRY_RUN =
      Option.flag("dry-run", "check everything, but write nothing");

  public AdoptCommand() {
    super("adopt", "Take over an existing Delta dimension, keeping its keys.", Option.JOB, DRY_RUN);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {

    Job job = context.job(arguments.get(Option.JOB));
    AdoptReport report = context.varve(job).adopt(arguments.has(DRY_RUN));
    String outcome =
        switch (report.status()) {
          case ADOPTED -> "is adopted";
          case PLANNED -> "can be adopted (dry run, nothing written)";
          case ALREADY_OWNED -> "is Varve's already";
        };
    Console console = context.console();
    console.result("%s %s: %s.".formatted(job.name(), outcome, AuditCommand.size(report.audit())));
    if (report.addedKey() != null) {
      console.result("It had no surrogate key, so it gains the column " + report.addedKey() + ".");
    }
    console.result("New keys start at " + (report.highestKey() + 1) + ".");
    if (!report.attributes().isEmpty()) {
      console.result(
          TextTable.printable(
              "The source must have these attributes, unless the job gives them the role ignore: "
                  + String.join(", ", report.attributes())
                  + "."));
    }
    report.warnings().forEach(it -> console.result("warning: " + TextTable.printable(it)));
    return ExitStatus.DONE;
  }
}
