package dev.varve.internal.init;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.load.PrivateSession;
import dev.varve.internal.load.Retries;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.JobSources;
import dev.varve.internal.source.query.DataFrameSource;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.text.DatePattern;
import dev.varve.internal.text.Wording;
import dev.varve.job.Envelope;
import dev.varve.job.Location;
import dev.varve.model.InitOptions;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a source as a load would see it, or at a dimension, and writes a first job file for it.
 */
public final class Init {

  private final SparkSession caller;
  private final SparkSession spark;
  private final Location source;
  private final InitOptions options;

  private Init(SparkSession caller, SparkSession spark, Location source, InitOptions options) {
    this.options = options;
    this.caller = caller;
    this.spark = spark;
    this.source = source;
  }

  public static String run(
      SparkSession caller, Location source, String jobFile, InitOptions options) {
    JobText file = new JobText(jobFile, SessionInternals.hadoopConf(caller));
    file.requireNew();
    return PrivateSession.run(
        caller,
        Proposal.survey(source, null, null),
        "surveying",
        spark -> Retries.run(() -> new Init(caller, spark, source, options).write(file)));
  }

  private String write(JobText file) {
    boolean told = options.as() == InitOptions.Use.TARGET;
    Optional<DeltaStore> table = told || options.as() == null ? deltaTable() : Optional.empty();
    if (told && table.isEmpty()) {
      throw new RefusedException(
          "%s is no Delta table, and so cannot be adopted. Parquet needs CONVERT TO DELTA first, and anything else can be read with --as timelines."
              .formatted(name()));
    }
    return table
        .flatMap(
            it ->
                TargetJob.of(it.name(), it.read(), options)
                    .map(job -> file.write(it.target(), job)))
        .orElseGet(() -> file.write(source, propose()));
  }

  /** The source, if it is one whole Delta table as it stands. */
  private Optional<DeltaStore> deltaTable() {
    if (source instanceof Location.Table table) {
      return DeltaStore.named(spark, table.name());
    }
    JobSources sources = new JobSources(caller, spark, Proposal.survey(source, null, null));
    return source instanceof Location.Path path
            && path.options().isEmpty()
            && !DatePattern.isIn(path.path())
            && sources.pending(LoadOptions.DEFAULT, List.of()).stream()
                .anyMatch(it -> it.version() != null)
        ? Optional.of(DeltaStore.atPath(spark, path.path())).filter(DeltaStore::exists)
        : Optional.empty();
  }

  private Proposal propose() {
    boolean told = options.as() != null;
    Optional<Envelope> envelope =
        told ? Optional.empty() : EnvelopeSigns.inNames(source, SessionInternals.hadoopConf(spark));
    if (envelope.isEmpty()) {
      try (SourceBatch all = read(null, null)) {
        envelope = told ? Optional.empty() : EnvelopeSigns.inRows(all);
        if (envelope.isEmpty()) {
          return Proposal.of(all, null, options).orElseThrow(this::noKey);
        }
      }
    }
    for (String inserts : EnvelopeSigns.inserts(envelope.get())) {
      try (SourceBatch all = read(inserts, envelope.get())) {
        Optional<Proposal> proposal = Proposal.of(all, envelope.get(), options);
        if (proposal.isPresent()) {
          return proposal.get();
        }
      }
    }
    throw new RefusedException(
        "%s has no inserts that show a key. Write a job with the table's primary key as key, and changes with envelope: %s."
            .formatted(name(), Wording.word(envelope.get())));
  }

  private RefusedException noKey() {
    String problem =
        options.key().isEmpty()
            ? "No column of %s, alone or with up to three others, tells its rows apart."
                .formatted(name())
            : "Rows of %s that differ have the same %s."
                .formatted(name(), String.join(" and ", options.key()));
    return new RefusedException(
        problem
            + " If it holds several rows for a member, write a job with changes and effective_at.");
  }

  private SourceBatch read(@Nullable String where, @Nullable Envelope envelope) {
    JobSources sources = new JobSources(caller, spark, Proposal.survey(source, where, envelope));
    return sources.read(sources.pending(LoadOptions.DEFAULT, List.of()), Shape.NONE);
  }

  private String name() {
    return source instanceof Location.Path it ? it.path() : DataFrameSource.name(source);
  }
}
