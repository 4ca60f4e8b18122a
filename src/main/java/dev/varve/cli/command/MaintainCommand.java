package dev.varve.cli.command;

import dev.varve.cli.output.TextTable;
import dev.varve.internal.text.Wording;
import dev.varve.model.MaintainReport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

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
        Option.JOBS,
        RETAIN,
        FORCE);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {

    Optional<String> hours = arguments.matching(RETAIN, "\\d{1,6}", "a whole number of hours");
    Duration retention = hours.map(Long::valueOf).map(Duration::ofHours).orElse(null);
    EachJob jobs = new EachJob(arguments, context);
    return jobs.run(
        job -> {
          MaintainReport report = context.varve(job).maintain(retention, arguments.has(FORCE));
          context.console().result(jobs.titled(job, files(report)));
          context.console().result(reach(report.undo()));
          return ExitStatus.DONE;
        });
  }

  private static String files(MaintainReport report) {
    TextTable table =
        new TextTable(List.of("table", "files before", "files after", "old files deleted"));
    for (MaintainReport.Table it : report.tables()) {
      table.add(
          List.of(
              it.name().substring(it.name().lastIndexOf('/') + 1),
              Wording.number(it.filesBefore()),
              Wording.number(it.filesAfter()),
              Wording.number(it.filesDeleted())));
    }
    return table.toString();
  }

  private static String reach(MaintainReport.Reach undo) {
    String reach =
        undo.oldestLoad() == null
            ? "No load can be undone."
            : "Undo reaches back to before load " + undo.oldestLoad() + ".";
    return undo.limit() == null ? reach : reach + " " + undo.limit();
  }
}
