package dev.varve.cli.command;

import dev.varve.cli.output.LoadText;
import dev.varve.cli.output.TextTable;
import dev.varve.job.Job;
import dev.varve.model.MaintainReport;
import java.time.Duration;
import java.util.List;

/** {@code varve maintain}. */
public final class MaintainCommand extends Command {

  private static final Option RETAIN =
      Option.value(
          "retain-hours", "N", "keep unused files this long, instead of each table's retention");
  private static final Option FORCE =
      Option.flag("force", "allow a retention shorter than the tables' own");

  public MaintainCommand() {
    super(
        "maintain",
        "Compact, purge and vacuum a dimension and its siblings.",
        Option.JOB,
        RETAIN,
        FORCE);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {

    Duration retention = arguments.optional(RETAIN).map(MaintainCommand::hours).orElse(null);
    Job job = context.job(arguments.get(Option.JOB));
    MaintainReport report = context.varve(job).maintain(retention, arguments.has(FORCE));
    TextTable table =
        new TextTable(List.of("table", "files before", "files after", "old files deleted"));
    for (MaintainReport.Table it : report.tables()) {
      table.add(
          List.of(
              it.name().substring(it.name().lastIndexOf('/') + 1),
              LoadText.number(it.filesBefore()),
              LoadText.number(it.filesAfter()),
              LoadText.number(it.filesDeleted())));
    }
    context.console().result(table.toString());
    context.console().result(reach(report.undo()));
    return ExitStatus.DONE;
  }

  private static Duration hours(String text) {
    if (!text.matches("\\d{1,6}")) {
      throw Arguments.wrong(RETAIN, text, "a whole number of hours");
    }
    return Duration.ofHours(Long.parseLong(text));
  }

  private static String reach(MaintainReport.Reach undo) {
    String reach =
        undo.oldestLoad() == null
            ? "No load can be undone."
            : "Undo reaches back to before load " + undo.oldestLoad() + ".";
    return undo.limit() == null ? reach : reach + " " + undo.limit();
  }
}
