package dev.varve;

import dev.varve.init.JobText;
import dev.varve.init.Proposal;
import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.model.LoadOptions;
import dev.varve.model.Observations;
import dev.varve.model.Shape;
import dev.varve.source.Sources;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Looks at a source as a load would see it, and writes a first job file for it. */
final class Init {

  private Init() {}

  static String run(SparkSession caller, Location source, String jobFile) {
    JobText file = new JobText(jobFile, caller.sessionState().newHadoopConf());
    file.requireNew();
    Job survey = Proposal.survey(source);
    Proposal proposal =
        PrivateSession.run(caller, survey, spark -> propose(new Sources(caller, spark, survey)));
    return file.write(source, proposal);
  }

  private static Proposal propose(Sources sources) {
    try (Observations all =
        sources.read(sources.pending(LoadOptions.DEFAULT, List.of()), Shape.NONE)) {
      return Proposal.of(all);
    } catch (Exception e) {
      Sources.explain(e)
          .ifPresent(
              refusal -> {
                throw refusal;
              });
      throw e;
    }
  }
}
