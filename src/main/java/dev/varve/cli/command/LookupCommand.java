package dev.varve.cli.command;

import static dev.varve.internal.text.Wording.number;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.varve.Varve;
import dev.varve.cli.output.Progress;
import dev.varve.cli.output.TextTable;
import dev.varve.job.Job;
import dev.varve.model.KeyedFacts;
import dev.varve.model.LookupOptions;
import dev.varve.model.LookupReport;
import java.util.Objects;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** {@code varve lookup}. */
public final class LookupCommand extends Command {

  private static final Option FACTS =
      Option.value("facts", "PATH", "a file, a folder or a Delta table").required();
  private static final Option AT =
      Option.value("at", "COLUMN", "the facts' date or time, for a table with versions");
  private static final Option OUT =
      Option.value("out", "PATH", "a new Delta table, or a .parquet folder, .csv or .json file")
          .required();
  private static final Option KEY =
      Option.value("key", "FACT_COLUMN=KEY_COLUMN", "where the facts have another name for a key")
          .repeated();
  private static final Option COLUMN =
      Option.value("column", "NAME", "where the surrogate key goes (default: as in the dimension)");
  private static final Option INFER =
      Option.flag("infer", "insert a placeholder for each key that the dimension has not seen");

  public LookupCommand() {
    super(
        "lookup",
        "Give each fact the surrogate key that was valid at its time.",
        Option.JOB,
        FACTS,
        Option.READER,
        AT,
        OUT,
        KEY,
        COLUMN,
        INFER,
        Option.JSON);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    LookupOptions options =
        new LookupOptions(
            arguments.optional(AT).orElse(null),
            arguments.pairs(KEY),
            arguments.optional(COLUMN).orElse(null),
            arguments.has(INFER));
    Job job = context.job(arguments.get(Option.JOB));
    String facts = context.path(arguments.get(FACTS));
    OutputPath out = OutputPath.reserve(context, job, arguments.get(OUT));
    out.requireOutside(facts, "the facts");

    LookupReport report;
    try (Progress progress = new Progress(context.console())) {
      progress.step(job.name(), "looking up");
      Varve varve = context.varve(job);
      Dataset<Row> rows = varve.facts(facts, arguments.pairs(Option.READER), options);
      out.requireFit(
          rows, Objects.requireNonNullElse(options.column(), job.layout().surrogateKey()));
      KeyedFacts keyed = varve.lookup(rows, options);
      report = keyed.report();
      progress.step(job.name(), "writing");
      out.write(keyed.rows());
    }
    context.console().result(arguments.has(Option.JSON) ? json(report) : text(report, arguments));
    return ExitStatus.DONE;
  }

  private static String text(LookupReport report, Arguments arguments) {
    StringBuilder text = new StringBuilder();
    text.append("%s: wrote %s".formatted(report.dimension(), arguments.get(OUT)))
        .append(" with the column " + report.column())
        .append(": " + number(report.matched()) + " matched")
        .append(", " + number(report.unmatched()) + " unmatched");
    if (report.rekeyed() > 0) {
      text.append(", " + number(report.rekeyed()) + " re-keyed");
    }
    if (report.inferred() > 0) {
      text.append("; members inferred: " + number(report.inferred()));
    }
    report.samples().forEach(it -> text.append("\n  unmatched: ").append(TextTable.printable(it)));
    return text.toString();
  }

  private static String json(LookupReport report) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("dimension", report.dimension())
        .put("column", report.column())
        .put("facts", report.facts())
        .put("matched", report.matched())
        .put("unmatched", report.unmatched())
        .put("rekeyed", report.rekeyed())
        .put("inferred", report.inferred())
        .putPOJO("samples", report.samples())
        .toString();
  }
}
