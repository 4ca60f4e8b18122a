package dev.varve.cli.command;

import dev.varve.cli.output.TextTable;
import dev.varve.internal.text.Wording;
import dev.varve.model.EraseReport;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** {@code varve erase}. */
public final class EraseCommand extends Command {

  private static final Option KEY =
      Option.value("key", "COLUMN=VALUE", "the member; repeat it for each key column")
          .repeated()
          .required();
  private static final Option COLUMNS =
      Option.value("columns", "NAME,NAME", "only these attributes; may be repeated").repeated();

  private static final String WHAT_REMAINS =
      """
      The key remains, so that facts still join. The old values remain
        in old data files, until you run `varve maintain` twice, the retention apart (7 days by
          default), or once with `--retain-hours 0 --force` while nothing else uses the table;
        in the Delta log, if it has statistics or partitions on these columns, until it expires
          (30 days by default), or that same `--retain-hours 0 --force` clears it;
        and in the sources and any backups, which Varve does not touch.""";

  public EraseCommand() {
    super(
        "erase",
        "Blank a member's attributes in every version, for good.",
        Option.JOB,
        KEY,
        COLUMNS);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {

    Map<String, String> key = arguments.pairs(KEY);
    List<String> columns =
        arguments.all(COLUMNS).stream()
            .flatMap(names -> Arrays.stream(names.split(",", -1)))
            .map(String::strip)
            .toList();
    EraseReport report = context.varve(context.job(arguments.get(Option.JOB))).erase(key, columns);
    String done =
        "%s: load %d erased %s from %s, and blanked %s."
            .formatted(
                report.dimension(),
                report.loadId(),
                report.columns().isEmpty() ? "no column" : String.join(", ", report.columns()),
                Wording.count(report.versions(), "version"),
                Wording.count(report.rejects(), "reject"));
    context.console().result(TextTable.printable(done));
    context.console().result(WHAT_REMAINS);
    return ExitStatus.DONE;
  }
}
