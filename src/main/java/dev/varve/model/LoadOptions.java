package dev.varve.model;

import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one run differs from the nightly one. Start from {@link #DEFAULT}.
 *
 * @param asOf the time of every source that has none of its own; null for now
 * @param source an absolute path that replaces that of the job's only source
 * @param dryRun plan and report, but write nothing
 * @param force lift the guards
 * @param skip the dates of files to record as passed over
 */
public record LoadOptions(
    @Nullable Instant asOf,
    @Nullable String source,
    boolean dryRun,
    boolean force,
    Set<LocalDate> skip,
    LoadListener listener) {

  public static final LoadOptions DEFAULT =
      new LoadOptions(null, null, false, false, Set.of(), new LoadListener() {});

  public LoadOptions {
    skip = Set.copyOf(skip);
  }

  /** The as-of, to the microsecond that Spark keeps. */
  public Instant asOfOrNow() {
    return (asOf == null ? Instant.now() : asOf).truncatedTo(ChronoUnit.MICROS);
  }

  public LoadOptions withAsOf(@Nullable Instant asOf) {
    return new LoadOptions(asOf, source, dryRun, force, skip, listener);
  }

  public LoadOptions withSource(@Nullable String source) {
    return new LoadOptions(asOf, source, dryRun, force, skip, listener);
  }

  public LoadOptions withDryRun(boolean dryRun) {
    return new LoadOptions(asOf, source, dryRun, force, skip, listener);
  }

  public LoadOptions withForce(boolean force) {
    return new LoadOptions(asOf, source, dryRun, force, skip, listener);
  }

  public LoadOptions withSkip(Set<LocalDate> skip) {
    return new LoadOptions(asOf, source, dryRun, force, skip, listener);
  }

  public LoadOptions withListener(LoadListener listener) {
    return new LoadOptions(asOf, source, dryRun, force, skip, listener);
  }
}
