package dev.varve.internal.source;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.delta.ChangeFeed;
import dev.varve.internal.source.delta.DeltaSource;
import dev.varve.internal.source.envelope.Envelopes;
import dev.varve.internal.source.envelope.SourceTables;
import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.pending.InputHistory;
import dev.varve.internal.source.pending.PendingInputs;
import dev.varve.internal.source.pending.PendingSearch;
import dev.varve.internal.source.query.DataFrameSource;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.source.shape.SourceBatchBuilder;
import dev.varve.internal.source.text.Splitter;
import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A job's files, tables and databases, as checked observations.
 *
 * @param caller where table names and queries are resolved, since it has the temporary views
 * @param spark the load's own session, to which all rows returned belong
 */
public record JobSources(SparkSession caller, SparkSession spark, Job job) {

  /**
   * Sorts what the sources hold by what a run is to do with it.
   *
   * @param recorded the inputs that the ledger holds, in load order
   * @param applied the same without those that were only recorded as skipped
   * @param due by the name of an input, since when ranges that it holds are due
   */
  public PendingInputs search(
      LoadOptions options, List<Input> recorded, List<Input> applied, Map<String, Instant> due) {
    return new PendingSearch(
            caller, spark, job, options, new InputHistory(job, recorded, applied), due)
        .run();
  }

  public ChangeFeed changeFeed() {
    return ChangeFeed.at(
        caller, spark, Objects.requireNonNull(Objects.requireNonNull(job.changes()).location()));
  }

  /** What is left to load, for a caller that cannot wait for a snapshot that is not ready. */
  public List<Input> pending(LoadOptions options, List<Input> loaded) {
    PendingInputs found = search(options, loaded, loaded, Map.of());
    if (!found.notReady().isEmpty()) {
      throw new RefusedException(found.notReady().get(0));
    }
    return found.pending();
  }

  /** Reads inputs that were pending, for a table that has the shape {@code stored}. */
  public SourceBatch read(List<Input> inputs, Shape stored) {
    return read(inputs, stored, false);
  }

  /** The same, and if {@code wary} it refuses to pass over events for what may be a typo. */
  public SourceBatch read(List<Input> inputs, Shape stored, boolean wary) {
    return Splitter.retryingUncut(
        mayCut ->
            observe(
                new ReadContext(spark, job, stored, inputs, mayCut),
                wary,
                it -> scans(it, inputs)));
  }

  /** Reads the caller's own rows as {@code input}. */
  public SourceBatch read(Dataset<Row> rows, Input input, Shape stored) {
    ReadContext reading = new ReadContext(spark, job, stored, List.of(input), false);
    return observe(reading, false, it -> List.of(DataFrameSource.copy(it, rows, input)));
  }

  private static SourceBatch observe(
      ReadContext reading, boolean wary, Function<ReadContext, List<Scan>> reader) {
    try {
      List<Scan> scans = Envelopes.open(reading, reader.apply(reading));
      if (wary) {
        SourceTables.requireMeant(reading, scans);
      }
      return SourceBatchBuilder.build(reading, scans);
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      reading.cache().close();
      Optional<RefusedException> refusal = ReadFailures.explain(e);
      if (refusal.isPresent()) {
        throw refusal.get();
      }
      throw e;
    }
  }

  private List<Scan> scans(ReadContext reading, List<Input> inputs) {
    List<Scan> scans = new ArrayList<>();
    for (Input.Kind kind : Input.Kind.values()) {
      Location location = reading.steps(kind).source().location();
      List<Input> files = new ArrayList<>();
      for (Input input : inputs.stream().filter(it -> it.kind() == kind).toList()) {
        if (input.version() != null) {
          scans.add(DeltaSource.read(caller, reading, input));
        } else if (location != null && DataFrameSource.name(location).equals(input.name())) {
          scans.add(DataFrameSource.read(caller, reading, location, input));
        } else {
          files.add(input);
        }
      }
      scans.addAll(FileSource.read(reading, kind, files));
    }
    return scans;
  }
}
