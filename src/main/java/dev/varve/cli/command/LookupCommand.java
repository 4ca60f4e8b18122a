package dev.varve.cli.command;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Varve;
import dev.varve.cli.output.Progress;
import dev.varve.cli.output.TextTable;
import dev.varve.job.Job;
import dev.varve.model.KeyedFacts;
import dev.varve.model.LookupOptions;
import dev.varve.model.LookupReport;
import java.util.Locale;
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
    FactsOutput out = FactsOutput.reserve(context, job, facts, context.path(arguments.get(OUT)));

    LookupReport report;
    try (Progress progress = new Progress(context.console())) {
      progress.step(job.name(), "looking up");
      Varve varve = context.varve(job);
      Dataset<Row> rows = varve.facts(facts, options);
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
    text.append(
        String.format(
            Locale.ROOT,
            "%s: wrote %s with the column %s: %,d matched, %,d unmatched",
            report.dimension(),
            arguments.get(OUT),
            report.column(),
            report.matched(),
            report.unmatched()));
    if (report.rekeyed() > 0) {
      text.append(String.format(Locale.ROOT, ", %,d re-keyed", report.rekeyed()));
    }
    if (report.inferred() > 0) {
      text.append(String.format(Locale.ROOT, "; members inferred: %,d", report.inferred()));
    }
    report.samples().forEach(it -> text.append("\n  unmatched: ").append(TextTable.printable(it)));
    return text.toString();
  }

  private static String json(LookupReport report) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("dimension", report.dimension())
            .put("column", report.column())
            .put("facts", report.facts())
            .put("matched", report.matched())
            .put("unmatched", report.unmatched())
            .put("rekeyed", report.rekeyed())
            .put("inferred", report.inferred());
    report.samples().forEach(json.putArray("samples")::add);
    return json.toString();
  }
}
