package dev.varve.cli.command;

import dev.varve.cli.output.Progress;
import dev.varve.internal.jobs.JobFiles;
import dev.varve.internal.jobs.JobSet;
import dev.varve.job.Job;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LoadListener;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** {@code varve load}. */
public final class LoadCommand extends Command {

  private static final Option AS_OF =
      Option.value("as-of", "TIME", "when the source was so (default: now); picks one {date} file");
  private static final Option SOURCE =
      Option.value("source", "PATH", "read this instead of the path of the job's only source");
  private static final Option DRY_RUN =
      Option.flag("dry-run", "show what would change, and write nothing");
  private static final Option FORCE = Option.flag("force", "lift the guards for this run");
  private static final Option SKIP =
      Option.value("skip", "DATE", "record that date's file as passed over; may be repeated")
          .repeated();
  private static final Option PARALLEL =
      Option.value("parallel", "N", "load up to N dimensions at once (default: 1)");
  private static final Option REPORT =
      Option.value("report", "PATH", "also write the JSON to this file");

  public LoadCommand() {
    super(
        "load",
        "Apply what is pending in the jobs' sources.",
        Option.JOBS,
        AS_OF,
        SOURCE,
        DRY_RUN,
        FORCE,
        SKIP,
        PARALLEL,
        Option.JSON,
        REPORT);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    int parallel = arguments.count(PARALLEL).orElse(1);
    try (LoadOutput output =
        new LoadOutput(context, arguments.has(Option.JSON), report(arguments, context))) {
      JobFiles files = context.jobFiles();
      Map<Job, LoadOptions> options = new HashMap<>();
      JobSet set =
          JobSet.read(
              files.list(arguments.all(Option.JOBS)),
              files,
              job -> options.put(job, loadOptions(job, arguments, context)));
      if (!set.problems().isEmpty()) {
        set.problems().forEach(output::invalid);
        return ExitStatus.INVALID;
      }

      ExitStatus status = loadAll(set, options, parallel, context, output);
      output.summarize(set.jobs().size());
      return status;
    }
  }

  /** Opened first: a path that cannot be written stops the run, and no old report outlives it. */
  private static OutputStream report(Arguments arguments, CommandContext context) {
    if (!arguments.has(REPORT)) {
      return OutputStream.nullOutputStream();
    }
    String path = arguments.get(REPORT);
    if (JobFiles.isYaml(path)) {
      throw Arguments.wrong(REPORT, path, "a file to write JSON to, not a job file");
    }
    return context.create(path);
  }

  private static LoadOptions loadOptions(Job job, Arguments arguments, CommandContext context) {

    if (job.joined() == null
        && job.sources().noneMatch(source -> source.location() != null || arguments.has(SOURCE))) {
      throw new InvalidJobException(
          "The job %s has nothing to read. Give it snapshots, changes or timelines, with a path, table, query or jdbc."
              .formatted(job.name()));
    }
    return LoadOptions.DEFAULT
        .withAsOf(arguments.time(AS_OF, job.timezone()).orElse(null))
        .withSource(arguments.optional(SOURCE).map(context::path).orElse(null))
        .withDryRun(arguments.has(DRY_RUN))
        .withForce(arguments.has(FORCE))
        .withSkip(Set.copyOf(arguments.dates(SKIP)));
  }

  private static ExitStatus loadAll(
      JobSet set,
      Map<Job, LoadOptions> options,
      int parallel,
      CommandContext context,
      LoadOutput output) {
    try (Progress progress = new Progress(context.console())) {
      startSpark(set, context, output, progress);
      return new Schedule(set)
          .run(
              parallel,
              job ->
                  new Run(job, output, progress)
                      .load(context, Objects.requireNonNull(options.get(job))),
              output::passedOver);
    }
  }

  private static void startSpark(
      JobSet set, CommandContext context, LoadOutput output, Progress progress) {

    progress.step("Spark", "starting");
    try {
      context.spark(CommandContext.usesCatalog(set));
    } catch (Throwable e) {
      set.jobs().forEach(job -> output.record(job.name(), e));
      throw e;
    }
    progress.done("Spark");
  }

  /** One job's loads, each printed as soon as it stands, since a later one may be refused. */
  private record Run(Job job, LoadOutput output, Progress progress) implements LoadListener {

    ExitStatus load(CommandContext context, LoadOptions options) {
      step("starting");
      try {
        context.varve(job).load(options.withListener(this));
        return ExitStatus.DONE;
      } catch (Throwable e) {
        output.failed(job, e);
        return ExitStatus.of(e);
      } finally {
        progress.done(job.name());
      }
    }

    @Override
    public void step(String what) {
      progress.step(job.name(), what);
    }

    @Override
    public void loaded(LoadReport report) {

      output.loaded(job, report);
    }
  }
}
