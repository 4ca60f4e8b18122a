package dev.varve.cli.command;

import dev.varve.cli.output.LoadJson;
import dev.varve.internal.jobs.JobFiles;
import dev.varve.job.Job;
import dev.varve.model.InvalidJobException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Takes the jobs of some files and folders in turn, where none has to wait for another. */
final class EachJob {
  private final CommandContext context;
  private final List<String> files;
  private final boolean several;

  EachJob(Arguments arguments, CommandContext context) {
    List<String> given = arguments.all(Option.JOBS);
    this.context = context;
    this.files = context.jobFiles().list(given);
    this.several = given.size() > 1 || !files.equals(given);
  }

  /** False if one job file was named. A folder counts as several, whatever it holds today. */
  boolean several() {
    return several;
  }

  /** The text, under the job's name if there are several. */
  String titled(Job job, String text) {
    return several ? job.name() + ":\n" + text : text;
  }

  /** Returns the worst status. Neither a wrong file nor a failure stops the other jobs. */
  ExitStatus run(Function<Job, ExitStatus> work) {
    if (!several) {
      return work.apply(context.job(files.get(0)));
    }
    ExitStatus worst = ExitStatus.DONE;
    List<String> notDone = new ArrayList<>();
    Set<Job> jobs = new LinkedHashSet<>();
    for (String file : files) {
      try {
        jobs.add(context.job(file));
      } catch (InvalidJobException e) {
        context.printFailure("varve", e);
        notDone.add(JobFiles.name(file));
        worst = ExitStatus.INVALID;
      }
    }
    int all = jobs.size() + notDone.size();
    if (!jobs.isEmpty()) {
      context.spark(jobs.stream().anyMatch(CommandContext::usesCatalog));
    }
    for (Job job : jobs) {
      ExitStatus status = attempt(job, work);
      if (status != ExitStatus.DONE) {
        notDone.add(job.name());
      }
      worst = worst.worse(status);
    }
    summary(all, notDone).ifPresent(context.console()::message);
    return worst;
  }

  /** The last line of a run, which one job alone does not need. */
  static Optional<String> summary(int jobs, List<String> notDone) {
    String done = "%s of %s jobs done.".formatted(jobs - notDone.size(), jobs);
    String names = notDone.stream().sorted().collect(Collectors.joining(", "));
    return jobs == 1
        ? Optional.empty()
        : Optional.of(notDone.isEmpty() ? done : done + " Not done: " + names);
  }

  private ExitStatus attempt(Job job, Function<Job, ExitStatus> work) {
    try {
      return work.apply(job);
    } catch (Throwable e) {
      context.printFailure(job.name() + ": " + LoadJson.status(e), e);
      return ExitStatus.of(e);
    }
  }
}
