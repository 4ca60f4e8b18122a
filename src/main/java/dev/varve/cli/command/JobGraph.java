package dev.varve.cli.command;

import dev.varve.job.Job;
import dev.varve.job.Target;
import dev.varve.model.InvalidJobException;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * What jobs join or depend on. A job is known by its target, since one file has many spellings, and
 * one file that is linked under two names is two jobs.
 */
final class JobGraph {
  private final CommandContext context;
  private final Map<String, Job> inRun = new HashMap<>();
  private final Map<String, Job> byFile = new HashMap<>();

  /** By target, the targets of all the jobs that come before. */
  private final Map<String, Set<String>> ancestors = new HashMap<>();

  JobGraph(Set<Job> run, CommandContext context) {
    this.context = context;
    run.forEach(job -> inRun.put(target(job), job));
  }

  /** Reads the files that a job names, and those that they name. Each fault is thrown once. */
  void add(Job job) {
    visit(job, List.of());
  }

  /** Those of the run's jobs that have to run before an added one, even if only through others. */
  List<Job> before(Job job) {
    return ancestors.getOrDefault(target(job), Set.of()).stream()
        .map(inRun::get)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Whether an added job finds tables by name, as a join does for inputs that are in a catalog. */
  boolean usesCatalog(Job job) {
    return CommandContext.usesCatalog(job)
        || Stream.ofNullable(job.joined())
            .flatMap(it -> it.inputs().stream())
            .anyMatch(file -> read(file, job).target().kind() == Target.Kind.TABLE);
  }

  private Set<String> visit(Job job, List<Job> waiting) {
    List<Job> path = new ArrayList<>(waiting);
    path.add(job);
    int start = waiting.stream().map(this::target).toList().indexOf(target(job));
    if (start >= 0) {
      throw new InvalidJobException(
          "Jobs wait for each other in a cycle: %s. Take one of these out of a joined or a depends_on."
              .formatted(
                  path.stream().skip(start).map(Job::name).collect(Collectors.joining(" -> "))));
    }
    Set<String> before = new LinkedHashSet<>();
    Set<String> known = ancestors.putIfAbsent(target(job), before);
    if (known != null) {
      return known;
    }
    for (String file : job.upstream()) {
      Job upstream = read(file, job);
      before.add(target(upstream));
      before.addAll(visit(inRun.getOrDefault(target(upstream), upstream), path));
    }
    return before;
  }

  private Job read(String file, Job namedBy) {
    try {
      return byFile.computeIfAbsent(file, context::job);
    } catch (InvalidJobException e) {
      throw new InvalidJobException(
          "%s needs a job that cannot be read. %s".formatted(namedBy.name(), e.getMessage()), e);
    }
  }

  private String target(Job job) {
    return identity(job.target(), context);
  }

  /** The same text for different spellings of one target. */
  static String identity(Target target, CommandContext context) {
    if (target.kind() == Target.Kind.TABLE) {
      return target
          .name()
          .toLowerCase(Locale.ROOT)
          .replace("`", "")
          .replaceFirst("^(spark_catalog\\.)?(default\\.)?", "");
    }
    Path path =
        new Path(target.name())
            .makeQualified(FileSystem.getDefaultUri(context.hadoop()), new Path("/"));
    boolean local = "file".equals(path.toUri().getScheme());
    return local
        ? Uncheck.get(new File(path.toUri().getPath())::getCanonicalPath)
        : path.toString();
  }
}
