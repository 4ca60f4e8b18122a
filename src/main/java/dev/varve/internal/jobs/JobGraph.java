package dev.varve.internal.jobs;

import dev.varve.job.Job;
import dev.varve.job.Join;
import dev.varve.model.InvalidJobException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What jobs join or depend on. A job is known by its target, since one file has many spellings, and
 * one file that is linked under two names is two jobs.
 */
public final class JobGraph {
  private final JobFiles files;
  private final Map<String, Job> inRun = new HashMap<>();
  private final Map<String, Job> byFile = new HashMap<>();

  /** By target, the targets of all the jobs that come before. */
  private final Map<String, Set<String>> ancestors = new HashMap<>();

  /** Files whose faults are known, and would be reported again for each job that names them. */
  private final Set<String> wrong;

  JobGraph(Collection<Job> run, Set<String> wrong, JobFiles files) {
    this.files = files;
    this.wrong = wrong.stream().map(files::identity).collect(Collectors.toSet());
    run.forEach(job -> inRun.put(target(job), job));
  }

  /** Reads the files that a job names, and those that they name. Each fault is thrown once. */
  void add(Job job) {
    visit(job, List.of());
  }

  /** Those of the run's jobs that have to run before an added one, even if only through others. */
  public List<Job> before(Job job) {
    return ancestors.getOrDefault(target(job), Set.of()).stream()
        .map(inRun::get)
        .filter(Objects::nonNull)
        .toList();
  }

  /** The jobs that an added one joins. Empty if it is no join, or one of their files is wrong. */
  public Optional<List<Job>> inputs(Job job) {
    return Optional.ofNullable(job.joined())
        .map(Join::inputs)
        .filter(byFile.keySet()::containsAll)
        .map(it -> it.stream().map(file -> read(file, job)).toList());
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
      if (wrong.contains(files.identity(file))) {
        continue;
      }
      Job upstream = read(file, job);
      before.add(target(upstream));
      before.addAll(visit(inRun.getOrDefault(target(upstream), upstream), path));
    }
    return before;
  }

  private Job read(String file, Job namedBy) {
    try {
      return byFile.computeIfAbsent(file, files::read);
    } catch (InvalidJobException e) {
      throw new InvalidJobException(
          "%s needs a job that cannot be read. %s".formatted(namedBy.name(), e.getMessage()), e);
    }
  }

  private String target(Job job) {
    return files.identity(job.target());
  }
}
