package dev.varve.cli.command;

import dev.varve.Varve;
import dev.varve.job.JobFile;
import dev.varve.job.Location;
import dev.varve.model.InitOptions;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** {@code varve init}. */
public final class InitCommand extends Command {

  private static final Option SOURCE =
      Option.operand("SOURCE", "a file, a folder, a path with {date}, or a table's name");
  private static final Option OUT = Option.value("out", "JOB", "the job file to create").required();
  private static final Option AS =
      Option.value("as", "USE", "snapshots, timelines or target, where the columns do not tell");
  private static final Option KEY =
      Option.value("key", "NAME,NAME", "the columns that identify a member, in place of a search");
  private static final Option FORMAT =
      Option.value("format", "FORMAT", "the files' format, where their ending does not tell");

  public InitCommand() {
    super(
        "init",
        "Write a job file for a source, or for a dimension to adopt.",
        SOURCE,
        OUT,
        AS,
        KEY,
        FORMAT,
        Option.READER);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    InitOptions options =
        new InitOptions(
            arguments
                .matching(AS, "(?i)snapshots|timelines|target", "snapshots, timelines or target")
                .map(it -> InitOptions.Use.valueOf(it.toUpperCase(Locale.ROOT)))
                .orElse(null),
            arguments
                .optional(KEY)
                .map(it -> List.of(it.strip().split("\\s*,\\s*")))
                .orElse(List.of()));
    String typed = arguments.get(SOURCE);
    boolean mayBeTable =
        typed.matches("(\\w+|`[^`]+`)(\\.(\\w+|`[^`]+`)){0,2}") && !exists(typed, context);
    SparkSession spark = context.spark(mayBeTable);
    Location source =
        mayBeTable && spark.catalog().tableExists(typed)
            ? new Location.Table(typed)
            : new Location.Path(
                context.path(typed),
                arguments.optional(FORMAT).map(it -> it.toLowerCase(Locale.ROOT)).orElse(null),
                arguments.pairs(Option.READER));
    String job = arguments.get(OUT);
    String text = Varve.init(spark, source, context.path(job), options);
    boolean loadable = JobFile.parse(job, text, "/").sources().findAny().isPresent();
    String next =
        loadable
            ? "Check its key, then run: varve load "
            : "Check its key and name its source, then run: varve adopt --repair --dry-run ";
    context.console().result(text.stripTrailing());
    context.console().message("Wrote %s. %s%s".formatted(job, next, job));
    return ExitStatus.DONE;
  }

  private static boolean exists(String typed, CommandContext context) {
    Path path = new Path(context.path(typed));
    try {
      return path.getFileSystem(context.hadoop()).exists(path);
    } catch (IOException e) {
      return true; // Reading it will say what is wrong.
    }
  }
}
