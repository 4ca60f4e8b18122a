package dev.varve.internal.load;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.ledger.Ledger;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.LoadRecord;
import dev.varve.internal.schema.Coverage;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.job.JobFile;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.PastLoad.Action;
import dev.varve.model.RefusedException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * {@code guards.max_age}, which tells of a feed that has stopped. It is judged after a run's loads,
 * and even if there were none.
 *
 * @param now the run's as-of
 */
public record AgeGuard(Job job, LoadOptions options, Instant now) {

  /** Make it before the run begins, so that the time which the loads take adds to no age. */
  public AgeGuard(Job job, LoadOptions options) {
    this(job, options, options.asOfOrNow());
  }

  /** Passes on the reports of a run, unless that has left the dimension too old. */
  public List<LoadReport> check(SparkSession spark, List<LoadReport> reports) {
    Duration maxAge = job.guards().maxAge();
    // A dry run has not loaded what may make the dimension, or the base of a join, fresh.
    boolean unloaded =
        options.dryRun()
            && (job.joined() != null || reports.stream().anyMatch(it -> !it.inputs().isEmpty()));
    if (maxAge == null || options.force() || unloaded) {
      return reports;
    }
    Optional<Instant> newest = Retries.run(() -> newestObservation(spark, job));
    if (newest.filter(it -> !it.isBefore(now.minus(maxAge))).isPresent()) {
      return reports;
    }
    throw new RefusedException(
        "%s, and `guards.max_age` asks for one since %s. All that was pending is loaded. Check whether the source has stopped; if it is only quiet, raise `guards.max_age`."
            .formatted(
                newest
                    .map(it -> "The newest observation of " + job.name() + " is from " + time(it))
                    .orElse(job.name() + " has no observation yet"),
                time(now.minus(maxAge))));
  }

  /** A join is as old as its base. Its other inputs may change far less often. */
  private static Optional<Instant> newestObservation(SparkSession spark, Job job) {
    if (job.joined() != null) {
      return newestObservation(
          spark, JobFile.read(job.joined().base(), SessionInternals.hadoopConf(spark)));
    }
    return Ledger.open(new DeltaStore(spark, job.target())).history().standing().stream()
        .flatMap(AgeGuard::observations)
        .max(Comparator.naturalOrder());
  }

  private static Stream<Instant> observations(LedgerEntry entry) {
    LoadRecord work = Objects.requireNonNull(entry.work());
    if (work.action() == Action.ADOPT) { // Its as-of is the latest start in the table.
      return Stream.ofNullable(work.asOf()).filter(it -> !it.isAfter(entry.committedAt()));
    }
    if (work.action() != Action.LOAD || work.counts().rowsRead() == work.counts().quarantined()) {
      return Stream.empty();
    }
    // The as-of of changes says only when they were read, and the events of timelines lie ahead.
    Stream<Instant> exports =
        work.inputs().stream()
            .filter(it -> it.kind() != Input.Kind.CHANGES && it.due() == null)
            .map(Input::asOf);
    Stream<Instant> events =
        Stream.ofNullable(work.coverage().held() == null ? work.newestEvent() : null);
    Stream<Instant> truncates = work.coverage().truncates().stream().map(Coverage.Truncate::at);
    return Stream.of(exports, events, truncates).flatMap(it -> it);
  }

  private String time(Instant at) {
    return Wording.time(at, job.timezone());
  }
}
