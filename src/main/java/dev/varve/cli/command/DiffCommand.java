package dev.varve.cli.command;

import dev.varve.cli.output.CellText;
import dev.varve.cli.output.DiffText;
import dev.varve.cli.output.RowFormat;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.model.DiffReport;
import dev.varve.model.InvalidJobException;
import java.time.Instant;
import java.time.ZoneId;

/** {@code varve diff}. */
public final class DiffCommand extends Command {
  private static final Option AGAINST =
      Option.value("against", "JOB", "compare with this job's table, through all time");
  private static final Option BY_DAY =
      Option.flag("by-day", "with --against: leave out the time of day of starts and ends");
  private static final Option FROM =
      Option.value("from", "TIME", "instead of --against: compare the members at this time");
  private static final Option TO = Option.value("to", "TIME", "with those at this time");
  private static final Option FORMAT =
      Option.value("format", "FORMAT", "table (the default: counts and samples), csv or json");

  public DiffCommand() {
    super(
        "diff",
        "Compare two dimensions, or one at two times.",
        Option.JOB,
        AGAINST,
        BY_DAY,
        FROM,
        TO,
        FORMAT);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    boolean wrong =
        arguments.has(AGAINST)
            ? arguments.has(FROM) || arguments.has(TO)
            : !arguments.has(FROM) || !arguments.has(TO) || arguments.has(BY_DAY);
    if (wrong) {
      throw new InvalidJobException(
          "Give either --against JOB, with or without --by-day, or both --from TIME and --to TIME.");
    }
    RowFormat format = arguments.format(FORMAT);
    Job job = context.job(arguments.get(Option.JOB));
    return arguments.has(AGAINST)
        ? ofTables(job, arguments, format, context)
        : ofTimes(job, arguments, format, context);
  }

  private static ExitStatus ofTables(
      Job job, Arguments arguments, RowFormat format, CommandContext context) {
    Job other = context.job(arguments.get(AGAINST));
    context.spark(CommandContext.usesCatalog(job) || CommandContext.usesCatalog(other));
    DiffReport report = context.varve(job).diff(other, arguments.has(BY_DAY));
    print(job.name() + " against " + other.name(), report, format, job.timezone(), context);
    return report.same() ? ExitStatus.DONE : ExitStatus.REFUSED;
  }

  private static ExitStatus ofTimes(
      Job job, Arguments arguments, RowFormat format, CommandContext context) {
    ZoneId zone = job.timezone();
    Instant from = arguments.time(FROM, zone).orElseThrow();
    Instant to = arguments.time(TO, zone).orElseThrow();
    DiffReport report = context.varve(job).diff(from, to);
    String sides =
        "%s from %s to %s"
            .formatted(job.name(), Wording.exactTime(from, zone), Wording.exactTime(to, zone));
    print(sides, report, format, zone, context);
    return report.byKind().containsKey(DiffReport.Kind.DAMAGED)
        ? ExitStatus.REFUSED
        : ExitStatus.DONE;
  }

  private static void print(
      String sides, DiffReport report, RowFormat format, ZoneId zone, CommandContext context) {
    if (format == RowFormat.TABLE) {
      context.console().result(DiffText.of(sides, report, new CellText(zone)));
    } else {
      format.print(report.differences(), new CellText(zone), context.console());
    }
    report.notes().forEach(context.console()::message);
  }
}
