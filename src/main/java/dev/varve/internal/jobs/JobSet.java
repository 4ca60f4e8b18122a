package dev.varve.internal.jobs;

import dev.varve.job.Job;
import dev.varve.model.InvalidJobException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The jobs of one run, all read before any runs.
 *
 * @param byFile each job once, under the first file that gave it
 * @param problems by job file, so that one run shows them all
 */
public record JobSet(
    Map<String, Job> byFile, JobGraph graph, Map<String, InvalidJobException> problems) {

  /** Reads the jobs, each of which {@code check} may refuse. */
  public static JobSet read(List<String> names, JobFiles files, Consumer<Job> check) {
    Map<String, Job> byFile = new LinkedHashMap<>();
    Map<String, InvalidJobException> problems = new LinkedHashMap<>();
    Map<String, String> fileByTarget = new HashMap<>();
    for (String file : names) {
      try {
        Job job = files.read(file);
        if (byFile.containsValue(job)) {
          continue;
        }
        check.accept(job);
        String other = fileByTarget.putIfAbsent(files.identity(job.target()), file);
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
    JobGraph graph = new JobGraph(byFile.values(), problems.keySet(), files);
    byFile.forEach(
        (file, job) -> {
          try {
            graph.add(job);
          } catch (InvalidJobException e) {
            problems.put(file, e);
          }
        });
    return new JobSet(byFile, graph, problems);
  }

  public List<Job> jobs() {
    return List.copyOf(byFile.values());
  }
}
