package dev.varve.internal.source;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.delta.ChangeFeed;
import dev.varve.internal.source.delta.DeltaReader;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.files.PathPattern;
import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.pending.InputHistory;
import dev.varve.internal.source.pending.PathContents;
import dev.varve.internal.source.pending.PendingInputs;
import dev.varve.internal.source.pending.PendingSearch;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.source.shape.Observer;
import dev.varve.internal.source.text.FileSplit;
import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A job's files, tables and databases, as checked observations. */
public final class JobSources {

  private final SparkSession caller;
  private final SparkSession spark;
  private final Job job;

  /**
   * Reads for one job.
   *
   * @param caller where table names and queries are resolved, since it has the temporary views
   * @param spark the load's own session, to which all rows returned belong
   */
  public JobSources(SparkSession caller, SparkSession spark, Job job) {
    this.caller = caller;
    this.spark = spark;
    this.job = job;
  }

  /** Whether a source's files have their dates in their path. */
  public static boolean isDated(Source source) {
    return source.location() instanceof Location.Path path && PathPattern.isDated(path.path());
  }

  /**
   * Sorts what the sources hold by what a run is to do with it.
   *
   * @param recorded the inputs that the ledger holds, in load order
   * @param applied the same without those that were only recorded as skipped
   */
  public PendingInputs inbox(LoadOptions options, List<Input> recorded, List<Input> applied) {
    return new PendingSearch(caller, spark, job, options, new InputHistory(recorded, applied))
        .inbox();
  }

  /** Inputs on either side of a time. */
  public record Cut(List<Input> before, List<Input> after) {}

  /** Parts a pending stretch of the job's change feed by the times of its commits. */
  public Cut cutFeed(Input feed, Instant time) {
    Location location = Objects.requireNonNull(Objects.requireNonNull(job.changes()).location());
    return ChangeFeed.cut(caller, spark, location, feed, time);
  }

  /** What is left to load, for a caller that cannot wait for a snapshot that is not ready. */
  public List<Input> pending(LoadOptions options, List<Input> loaded) {
    PendingInputs inbox = inbox(options, loaded, loaded);
    if (!inbox.notReady().isEmpty()) {
      throw new RefusedException(inbox.notReady().get(0));
    }
    return inbox.pending();
  }

  /**
   * The change files in a date's own folder, if a job writes it. Without its {@code _SUCCESS} file,
   * files that have left it are more likely to have been archived than overwritten.
   */
  public Optional<List<Input>> writtenByJob(String folder, Instant asOf) {
    if (job.changes() == null
        || !(job.changes().location() instanceof Location.Path source)
        || new Path(PathPattern.root(source.path())).equals(new Path(folder))) {
      return Optional.empty();
    }
    return Optional.of(new FileListing(SessionInternals.hadoopConf(spark)).contents(folder))
        .filter(PathContents::hasSuccess)
        .map(
            now ->
                now.files().stream()
                    .map(it -> DataFile.input(Input.Kind.CHANGES, it.path(), asOf, List.of(it)))
                    .toList());
  }

  /** Reads inputs that were pending, for a table that has the shape {@code stored}. */
  public SourceBatch read(List<Input> inputs, Shape stored) {
    try {
      return observe(new ReadContext(spark, job, stored, inputs, true), it -> parts(it, inputs));
    } catch (Exception e) {
      if (ExceptionUtils.indexOfType(e, FileSplit.CutInsideQuotes.class) < 0) {
        throw e;
      }
      return observe(new ReadContext(spark, job, stored, inputs, false), it -> parts(it, inputs));
    }
  }

  /** Reads the caller's own rows as {@code input}. */
  public SourceBatch read(Dataset<Row> rows, Input input, Shape stored) {
    ReadContext reading = new ReadContext(spark, job, stored, List.of(input), false);
    return observe(reading, it -> List.of(Frames.copy(it, rows, input)));
  }

  /** The refusal behind a failure of a Spark job, if a source was at fault. */
  public static Optional<RefusedException> explain(Throwable failure) {
    return ReadFailures.explain(failure);
  }

  /** Whether reading a Delta table failed because a version's log or files are no longer there. */
  public static boolean isGone(Throwable failure) {
    return ReadFailures.isGone(failure);
  }

  private static SourceBatch observe(
      ReadContext reading, Function<ReadContext, List<Scan>> reader) {
    try {
      return Observer.observe(reading, reader.apply(reading));
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      reading.resources().close();
      Optional<RefusedException> refusal = explain(e);
      if (refusal.isPresent()) {
        throw refusal.get();
      }
      throw e;
    }
  }

  private List<Scan> parts(ReadContext reading, List<Input> inputs) {
    List<Scan> parts = new ArrayList<>();
    for (Input.Kind kind : Input.Kind.values()) {
      Location location = reading.steps(kind).source().location();
      List<Input> files = new ArrayList<>();
      for (Input input : inputs.stream().filter(it -> it.kind() == kind).toList()) {
        if (input.version() != null) {
          parts.addAll(DeltaReader.read(caller, reading, input));
        } else if (location != null && Frames.name(location).equals(input.name())) {
          parts.add(Frames.read(caller, reading, location, input));
        } else {
          files.add(input);
        }
      }
      parts.addAll(FileSource.read(reading, kind, files));
    }
    return parts;
  }
}
