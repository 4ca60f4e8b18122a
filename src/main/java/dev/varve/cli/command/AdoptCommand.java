package dev.varve.cli.command;

import dev.varve.cli.output.CellText;
import dev.varve.cli.output.Console;
import dev.varve.cli.output.RowFormat;
import dev.varve.cli.output.TextTable;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.model.AdoptOptions;
import dev.varve.model.AdoptReport;
import dev.varve.model.InvalidJobException;
import dev.varve.model.Repairs;
import java.util.Optional;

/** {@code varve adopt}. */
public final class AdoptCommand extends Command {

  private static final Option DRY_RUN =
      Option.flag("dry-run", "check everything, but write nothing");

  private static final Option REPAIR =
      Option.flag("repair", "mend overlaps, doubled rows and flags, also in a table of Varve's");
  private static final Option OUT =
      Option.value(
          "out", "FILE", "with --repair: list every mended row in a new .csv, .json or table");
  private static final Option FORCE =
      Option.flag("force", "with --repair: mend even a large share of the rows");
  private static final int SAMPLES = 10;

  public AdoptCommand() {
    super(
        "adopt",
        "Take over an existing Delta dimension, keeping its keys.",
        Option.JOB,
        DRY_RUN,
        REPAIR,
        OUT,
        FORCE);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    if (!arguments.has(REPAIR) && (arguments.has(OUT) || arguments.has(FORCE))) {
      throw new InvalidJobException(
          "--out and --force go with --repair. Add that, or leave them out.");
    }
    Job job = context.job(arguments.get(Option.JOB));
    Optional<OutputPath> out =
        arguments.optional(OUT).map(it -> OutputPath.reserve(context, job, it));
    AdoptOptions options =
        new AdoptOptions(
            arguments.has(DRY_RUN),
            arguments.has(REPAIR),
            arguments.has(FORCE),
            listing -> out.ifPresent(it -> it.write(listing)));
    AdoptReport report = context.varve(job).adopt(options);

    Repairs repairs = report.repairs();
    boolean mends = repairs != null && repairs.rows() > 0;
    String outcome =
        switch (report.status()) {
          case ADOPTED -> mends ? "is repaired and adopted" : "is adopted";
          case REPAIRED -> "is repaired";
          case PLANNED ->
              "can be " + (mends ? "repaired" : "adopted") + " (dry run, nothing written)";
          case ALREADY_OWNED -> "is Varve's already";
        };
    Console console = context.console();
    console.result("%s %s: %s.".formatted(job.name(), outcome, AuditCommand.size(report.audit())));
    if (repairs != null) {
      print(repairs, job, arguments, console);
    }
    if (!report.addedColumns().isEmpty()) {
      console.result(
          "It had no dates, so it gains the columns %s. Each row is its member's first version."
              .formatted(String.join(", ", report.addedColumns())));
    }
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

  private static void print(Repairs repairs, Job job, Arguments arguments, Console console) {
    if (repairs.rows() == 0) {
      console.result("No row needs mending.");
      return;
    }
    console.result(
        "%s %s:\n%s"
            .formatted(
                arguments.has(DRY_RUN) ? "Would mend" : "Mended",
                Wording.count(repairs.rows(), "row"),
                repairs.describe()));
    RowFormat.TABLE.print(repairs.listing().limit(SAMPLES), new CellText(job.timezone()), console);
    if (repairs.rows() > SAMPLES) {
      console.result(
          "These are the first %d. %s lists them all."
              .formatted(SAMPLES, arguments.optional(OUT).orElse("--out")));
    }
  }
}
