package dev.varve.cli.command;

import dev.varve.Varve;
import dev.varve.job.Location;
import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** {@code varve init}. */
public final class InitCommand extends Command {

  private static final Option SOURCE =
      Option.operand("SOURCE", "a file, a folder, a path with {date}, or a table's name");
  private static final Option OUT = Option.value("out", "JOB", "the job file to create").required();
  private static final Option FORMAT =
      Option.value("format", "FORMAT", "the files' format, where their ending does not tell");
  private static final Option OPTION =
      Option.value("option", "NAME=VALUE", "a reader option, such as encoding=windows-1252")
          .repeated();

  public InitCommand() {
    super("init", "Write a job file for a source.", SOURCE, OUT, FORMAT, OPTION);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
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
                arguments.pairs(OPTION));
    String job = arguments.get(OUT);
    context.console().result(Varve.init(spark, source, context.path(job)).stripTrailing());
    context
        .console()
        .message("Wrote %s. Check its key, then run: varve load %s".formatted(job, job));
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
