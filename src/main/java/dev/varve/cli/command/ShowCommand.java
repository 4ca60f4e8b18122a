package dev.varve.cli.command;

import dev.varve.Varve;
import dev.varve.cli.output.CellText;
import dev.varve.cli.output.RowFormat;
import dev.varve.job.Job;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/** {@code varve show}. */
public final class ShowCommand extends Command {

  private static final Option KEY =
      Option.value("key", "COLUMN=VALUE", "only this member; repeat it for each key column")
          .repeated();
  private static final Option AT =
      Option.value("at", "TIME", "only the versions that were valid at that time");
  private static final Option KNOWN_AT =
      Option.value("known-at", "TIME", "the table as it stood at that time");
  private static final Option FORMAT =
      Option.value("format", "FORMAT", "table (the default, first rows only), csv or json");

  public ShowCommand() {
    super("show", "Print versions by key, then start.", Option.JOB, KEY, AT, KNOWN_AT, FORMAT);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    RowFormat format = arguments.format(FORMAT);
    Map<String, String> key = arguments.pairs(KEY);
    Job job = context.job(arguments.get(Option.JOB));
    Instant at = arguments.time(AT, job.timezone()).orElse(null);
    Instant knownAt =
        arguments.time(KNOWN_AT, job.timezone()).map(ShowCommand::wholeSecond).orElse(null);
    Varve varve = context.varve(job);
    format.print(
        knownAt == null ? varve.versions(key, at) : varve.versions(key, at, knownAt),
        new CellText(job.timezone()),
        context.console());
    return ExitStatus.DONE;
  }

  /** {@code loads} prints no fractions, and the time that it gives a load must find that load. */
  private static Instant wholeSecond(Instant time) {
    return time.equals(time.truncatedTo(ChronoUnit.SECONDS)) ? time.plusMillis(999) : time;
  }
}
