package dev.varve.cli.command;

import dev.varve.Varve;
import dev.varve.cli.output.TextTable;
import dev.varve.internal.text.Wording;
import dev.varve.model.EraseReport;
import dev.varve.model.InvalidJobException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** {@code varve erase}. */
public final class EraseCommand extends Command {

  private static final Option KEY =
      Option.value("key", "COLUMN=VALUE", "one member; repeat it for each key column").repeated();
  private static final Option KEYS =
      Option.value("keys", "FILE", "a list of members: a file, a folder or a Delta table");
  private static final Option SKIP_UNKNOWN =
      Option.flag("skip-unknown", "go on if the dimension does not have some of the listed keys");
  private static final Option COLUMNS =
      Option.value("columns", "NAME,NAME", "only these attributes; may be repeated").repeated();

  private static final String WHAT_REMAINS =
      """
      Keys remain, so that facts still join. The old values remain
        in old data files, until you run `varve maintain` twice, the retention apart (7 days by
          default), or once with `--retain-hours 0 --force` while nothing else uses the table;
        in the Delta log, if it has statistics or partitions on these columns, until it expires
          (30 days by default), or that same `--retain-hours 0 --force` clears it;
        and in the sources and any backups, which Varve does not touch.""";

  public EraseCommand() {
    super(
        "erase",
        "Blank members' attributes in every version, for good.",
        Option.JOB,
        KEY,
        KEYS,
        Option.READER,
        SKIP_UNKNOWN,
        COLUMNS);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {

    if (arguments.has(KEY) == arguments.has(KEYS)) {
      throw new InvalidJobException(
          "erase needs either --key, for one member, or --keys, for a list.");
    }
    if (arguments.has(KEY) && (arguments.has(SKIP_UNKNOWN) || arguments.has(Option.READER))) {
      throw new InvalidJobException(
          "--skip-unknown and --option are for a list. Give one with --keys.");
    }
    Map<String, String> key = arguments.pairs(KEY);
    List<String> columns =
        arguments.all(COLUMNS).stream()
            .flatMap(names -> Arrays.stream(names.split(",", -1)))
            .map(String::strip)
            .toList();
    Varve varve = context.varve(context.job(arguments.get(Option.JOB)));
    EraseReport report =
        arguments.has(KEY)
            ? varve.erase(key, columns)
            : varve.erase(
                context.path(arguments.get(KEYS)),
                arguments.pairs(Option.READER),
                columns,
                arguments.has(SKIP_UNKNOWN));
    context.console().result(TextTable.printable(done(report) + unknown(report)));
    if (report.members() > 0) {
      context.console().result(WHAT_REMAINS);
    }
    return ExitStatus.DONE;
  }

  private static String done(EraseReport report) {
    return report.members() == 0
        ? report.dimension() + ": nothing was erased."
        : "%s: load %d erased %s from %s of %s, and blanked %s."
            .formatted(
                report.dimension(),
                report.loadId(),
                report.columns().isEmpty() ? "no column" : String.join(", ", report.columns()),
                Wording.count(report.versions(), "version"),
                Wording.count(report.members(), "member"),
                Wording.count(report.rejects(), "reject"));
  }

  private static String unknown(EraseReport report) {
    String fate =
        report.skipped() > 0
            ? "skipped"
            : "erased all the same, as a member may have been removed or undone";
    return report.unknown() == 0
        ? ""
        : " Not in the dimension, and %s: %s."
            .formatted(fate, Wording.count(report.unknown(), "key"));
  }
}
