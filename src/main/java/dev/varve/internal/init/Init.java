package dev.varve.internal.init;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.load.PrivateSession;
import dev.varve.internal.load.Retries;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.JobSources;
import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.model.LoadOptions;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/** Looks at a source as a load would see it, and writes a first job file for it. */
public final class Init {

  private Init() {}

  public static String run(SparkSession caller, Location source, String jobFile) {
    JobText file = new JobText(jobFile, SessionInternals.hadoopConf(caller));
    file.requireNew();
    Job survey = Proposal.survey(source);
    Function<SparkSession, Proposal> propose =
        spark -> Retries.run(() -> propose(new JobSources(caller, spark, survey)));
    return file.write(source, PrivateSession.run(caller, survey, "surveying", propose));
  }

  private static Proposal propose(JobSources sources) {
    try (SourceBatch all =
        sources.read(sources.pending(LoadOptions.DEFAULT, List.of()), Shape.NONE)) {
      return Proposal.of(all);
    }
  }
}
