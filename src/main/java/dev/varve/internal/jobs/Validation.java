package dev.varve.internal.jobs;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.join.JoinRules;
import dev.varve.internal.load.PrivateSession;
import dev.varve.internal.source.SourceCheck;
import dev.varve.internal.source.shape.UnknownCells;
import dev.varve.job.Job;
import dev.varve.job.JobFile;
import dev.varve.model.InvalidJobException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** Makes those of a load's checks that need no data. */
public final class Validation {
  private Validation() {}

  public static Map<String, InvalidJobException> run(SparkSession spark, List<String> given) {
    Configuration hadoop = SessionInternals.hadoopConf(spark);
    JobFiles files = new JobFiles(hadoop, file -> JobFile.read(file, hadoop));
    return run(spark, files.list(given), files);
  }

  /** The first fault of each faulty file, in the order of the files. */
  public static Map<String, InvalidJobException> run(
      SparkSession spark, List<String> names, JobFiles files) {
    JobSet set = JobSet.read(names, files, job -> {});
    Map<String, InvalidJobException> problems = new LinkedHashMap<>();
    for (String file : names) {
      InvalidJobException known = set.problems().get(file);
      Job job = set.byFile().get(file);
      if (known != null) {
        problems.put(file, known);
      } else if (job != null) {
        try {
          check(spark, job, set.graph());
        } catch (InvalidJobException e) {
          problems.put(file, e);
        }
      }
    }
    return problems;
  }

  private static void check(SparkSession caller, Job job, JobGraph graph) {
    UnknownCells.checkDeclared(job);
    graph.inputs(job).ifPresent(new JoinRules(job)::check);
    PrivateSession.run(
        caller,
        job,
        "validating",
        spark -> {
          new SourceCheck(caller, spark, job).run();
          return job;
        });
  }
}
