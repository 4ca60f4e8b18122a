package dev.varve.cli.command;

import dev.varve.internal.text.BaseFolder;
import dev.varve.job.Job;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LoadOptions;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The jobs in some files and folders, all read before any runs.
 *
 * @param problems by job file, so that one run shows them all
 */
record JobSet(
    Map<Job, LoadOptions> jobs, JobGraph graph, Map<String, InvalidJobException> problems) {

  /** Reads the jobs. {@code options} says how to load each, or refuses it. */
  static JobSet read(
      List<String> filesAndFolders, CommandContext context, Function<Job, LoadOptions> options) {
    Map<Job, LoadOptions> jobs = new LinkedHashMap<>();
    Map<String, InvalidJobException> problems = new LinkedHashMap<>();
    Map<String, String> fileByTarget = new HashMap<>();
    Map<String, Job> byFile = new LinkedHashMap<>();

    for (String file : files(filesAndFolders, context)) {
      try {
        Job job = context.job(file);
        if (jobs.containsKey(job)) {
          continue;
        }
        jobs.put(job, options.apply(job));
        String other = fileByTarget.putIfAbsent(JobGraph.identity(job.target(), context), file);
        if (other != null) {
          throw new InvalidJobException(
              "%s and %s have the same target, %s. A dimension has one job."
                  .formatted(other, file, job.target().name()));
        }
        byFile.put(file, job);
      } catch (InvalidJobException e) {
        problems.put(file, e);
      }
    }
    JobGraph graph = new JobGraph(jobs.keySet(), context);
    // A wrong file would be reported again for each job that names it.
    if (problems.isEmpty()) {
      byFile.forEach(
          (file, job) -> {
            try {
              graph.add(job);
            } catch (InvalidJobException e) {
              problems.put(file, e);
            }
          });
    }
    return new JobSet(jobs, graph, problems);
  }

  static boolean isYaml(String name) {
    return name.matches("(?is).*\\.ya?ml");
  }

  /** The name of a file's job, even if the file cannot be read. */
  static String name(String file) {
    return file.replaceAll("^.*/|\\.[^./]*$", "");
  }

  /** The last line of a run, which one job alone does not need. */
  static Optional<String> summary(int jobs, List<String> notDone) {
    String done = "%s of %s jobs done.".formatted(jobs - notDone.size(), jobs);
    String names = notDone.stream().sorted().collect(Collectors.joining(", "));
    return jobs == 1
        ? Optional.empty()
        : Optional.of(notDone.isEmpty() ? done : done + " Not done: " + names);
  }

  /** The job files that some files and folders stand for: at least one. */
  static List<String> files(List<String> given, CommandContext context) {
    List<String> files = given.stream().flatMap(it -> files(it, context).stream()).toList();
    if (files.isEmpty()) {
      throw new InvalidJobException("The defaults are no job. Name a job file or its folder.");
    }
    return files;
  }

  private static List<String> files(String given, CommandContext context) {
    Path path = new Path(BaseFolder.working(context.hadoop()).resolve(given));
    try {
      FileSystem files = path.getFileSystem(context.hadoop());
      if (!files.exists(path) || !files.getFileStatus(path).isDirectory()) {
        // A shell's *.yaml names the defaults too.
        return path.getName().startsWith("_defaults.") ? List.of() : List.of(given);
      }
      List<String> jobs =
          Arrays.stream(files.listStatus(path))
              .filter(FileStatus::isFile)
              .map(file -> file.getPath().getName())
              .filter(name -> isYaml(name) && !name.startsWith("_") && !name.startsWith("."))
              .sorted()
              .map(name -> given + (given.endsWith("/") ? "" : "/") + name)
              .toList();
      if (jobs.isEmpty()) {
        throw new InvalidJobException("The folder " + given + " holds no job file (*.yaml).");
      }
      return jobs;
    } catch (IOException e) {
      throw new InvalidJobException("Cannot read " + given + ": " + e.getMessage(), e);
    }
  }
}
