package dev.varve.source;

import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.Observations;
import dev.varve.model.RefusedException;
import dev.varve.model.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A job's files, tables and databases, as checked observations. */
public final class Sources {

  private final SparkSession caller;
  private final SparkSession spark;
  private final Job job;

  /**
   * Reads for one job.
   *
   * @param caller where table names and queries are resolved, since it has the temporary views
   * @param spark the load's own session, to which all rows returned belong
   */
  public Sources(SparkSession caller, SparkSession spark, Job job) {
    this.caller = caller;
    this.spark = spark;
    this.job = job;
  }

  /**
   * What is left to load: the snapshots, oldest first, then the changes.
   *
   * @param loaded the inputs that the ledger holds, in load order
   */
  public List<Input> pending(LoadOptions options, List<Input> loaded) {
    return new Pending(caller, spark, job, options, loaded).inputs();
  }

  /** Those of the pending inputs that the options say to pass over. */
  public List<Input> toSkip(LoadOptions options, List<Input> pending, List<Input> loaded) {
    return new Pending(caller, spark, job, options, loaded).toSkip(pending);
  }

  /** Reads inputs that {@link #pending} gave, for a table that has the shape {@code stored}. */
  public Observations read(List<Input> inputs, Shape stored) {
    try {
      return observe(new Reading(spark, job, stored, inputs, true), it -> parts(it, inputs));
    } catch (Exception e) {
      if (ExceptionUtils.indexOfType(e, Piece.CutInsideQuotes.class) < 0) {
        throw e;
      }
      return observe(new Reading(spark, job, stored, inputs, false), it -> parts(it, inputs));
    }
  }

  /** Reads the caller's own rows as {@code input}. */
  public Observations read(Dataset<Row> rows, Input input, Shape stored) {
    Reading reading = new Reading(spark, job, stored, List.of(input), false);
    return observe(reading, it -> List.of(Frames.copy(it, rows, input)));
  }

  /** The refusal behind a failure of a Spark job, if a source was at fault. */
  public static Optional<RefusedException> explain(Throwable failure) {
    return ReadFailures.explain(failure);
  }

  private static Observations observe(Reading reading, Function<Reading, List<Part>> reader) {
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

  private List<Part> parts(Reading reading, List<Input> inputs) {
    List<Part> parts = new ArrayList<>();
    for (Input.Kind kind : Input.Kind.values()) {
      Location location = reading.steps(kind).source().location();
      List<Input> files = new ArrayList<>();
      for (Input input : inputs.stream().filter(it -> it.kind() == kind).toList()) {
        if (input.version() != null) {
          parts.addAll(DeltaSource.read(caller, reading, input));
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
