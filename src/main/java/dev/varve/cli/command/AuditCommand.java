package dev.varve.cli.command;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.cli.output.Console;
import dev.varve.cli.output.TextTable;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.model.AuditReport;
import dev.varve.model.InvalidJobException;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code varve audit}. */
public final class AuditCommand extends Command {

  private static final Option OUT =
      Option.value("out", "FILE", "write every offending row to a new .csv, .json or table");

  public AuditCommand() {
    super("audit", "Check that a table is a sound dimension.", Option.JOBS, OUT, Option.JSON);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {

    EachJob jobs = new EachJob(arguments, context);
    if (jobs.several() && arguments.has(OUT)) {
      throw new InvalidJobException("--out holds the rows of one table. Name one job file.");
    }
    return jobs.run(job -> audit(job, jobs, arguments, context));
  }

  private static ExitStatus audit(
      Job job, EachJob jobs, Arguments arguments, CommandContext context) {
    Optional<OutputPath> out =
        arguments.optional(OUT).map(it -> OutputPath.reserve(context, job, it));
    AuditReport report = context.varve(job).audit();
    Console console = context.console();
    console.result(arguments.has(Option.JSON) ? json(report).toString() : text(report));
    if (report.findings().stream()
        .noneMatch(it -> it.rule() == AuditReport.Rule.HAS_SURROGATE_KEY)) {
      console.message(
          "%s has no column %s, so no surrogate keys were checked."
              .formatted(jobs.several() ? job.name() : "The table", job.layout().surrogateKey()));
    }
    out.ifPresent(it -> it.write(context.varve(job).offendingRows()));
    return report.sound() ? ExitStatus.DONE : ExitStatus.REFUSED;
  }

  /** Such as "711 rows, 538 members, 503 current". */
  static String size(AuditReport report) {
    return "%s, %s, %s current"
        .formatted(
            Wording.count(report.rows(), "row"),
            Wording.count(report.members(), "member"),
            Wording.number(report.current()));
  }

  private static String text(AuditReport report) {
    int checked = report.findings().size();
    String verdict =
        report.sound()
            ? "%s is sound: %s. All %d rules hold."
                .formatted(report.dimension(), size(report), checked)
            : "%s breaks %d of %d rules: %s."
                .formatted(report.dimension(), report.violations().size(), checked, size(report));
    return Stream.concat(
            Stream.of(verdict), report.violations().stream().flatMap(it -> it.describe().lines()))
        .map(TextTable::printable)
        .collect(Collectors.joining("\n"));
  }

  private static ObjectNode json(AuditReport report) {
    ObjectNode line =
        JsonNodeFactory.instance
            .objectNode()
            .put("dimension", report.dimension())
            .put("sound", report.sound())
            .put("rows", report.rows())
            .put("members", report.members())
            .put("current", report.current());
    ArrayNode rules = line.putArray("rules");
    for (AuditReport.Finding finding : report.findings()) {
      rules
          .addObject()
          .put("rule", Wording.word(finding.rule()))
          .put("violations", finding.rows())
          .putPOJO("samples", finding.samples());
    }
    return line;
  }
}
