package dev.varve.internal.source.delta;

import static org.apache.spark.sql.functions.col;

import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.query.DataFrameSource;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.DeltaErrors;
import dev.varve.internal.table.DeltaStore;
import dev.varve.job.Location;
import dev.varve.model.Input;
import dev.varve.model.Input.FeedRange;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Delta table's change data feed, as changes. */
public record ChangeFeed(String name, DeltaStore table) {

  public static ChangeFeed at(SparkSession caller, SparkSession spark, Location location) {
    DeltaSource source = DeltaSource.find(caller, spark, location).orElse(null);
    if (source == null) {
      throw new InvalidJobException(
          "changes.change_feed needs the path or name of a Delta table, and there is none at %s."
              .formatted(
                  location instanceof Location.Path path
                      ? path.path()
                      : DataFrameSource.name(location)));
    }
    return new ChangeFeed(source.name(), source.table());
  }

  /** The versions that follow those loaded last, if there are any. */
  public Optional<Input> after(Optional<Input> loaded, Instant asOf, boolean force) {
    Input now = new DeltaSource(name, table).latest(Input.Kind.CHANGES, asOf);
    long latest = Objects.requireNonNull(now.version());
    if (loaded.isEmpty()) {
      return Optional.of(now.withFeed(firstRange(latest, force)));
    }
    long position = Objects.requireNonNull(loaded.get().version());
    boolean sameTable = Objects.equals(loaded.get().tableId(), now.tableId()) && position <= latest;
    if (sameTable && position == latest) {
      return Optional.empty();
    }
    if (!sameTable && !force) {
      throw lost(
          "%s is not the table whose feed was loaded up to version %d: it has been replaced"
              .formatted(name, position));
    }
    FeedRange next = new FeedRange(name, false, position + 1, latest);
    boolean goesOn = !force || (sameTable && isReadable(next, force));
    return Optional.of(now.withFeed(goesOn ? next : new FeedRange(name, true, latest, latest)));
  }

  /** The last version committed by a time, or -1. */
  public long versionAt(Instant time) {
    return table.history().stream()
        .filter(it -> !it.at().isAfter(time))
        .mapToLong(Commit::version)
        .max()
        .orElse(-1);
  }

  /** From the oldest version after which the feed is complete. */
  private FeedRange firstRange(long latest, boolean force) {
    if (!table.hasChangeFeed()) {
      throw new RefusedException(
          "%s has no change data feed. Set its table property %s to true, or load it as snapshots."
              .formatted(name, DeltaStore.CHANGE_FEED));
    }
    List<Commit> history = table.history();
    for (int i = history.size() - 1; i >= 0 && history.get(i).version() <= latest; i--) {
      FeedRange range = new FeedRange(name, true, history.get(i).version(), latest);
      boolean mayStart = i == history.size() - 1 || history.get(i).switchesChangeFeed();
      if (mayStart && isReadable(range, force)) {
        return range;
      }
    }
    return new FeedRange(name, true, latest, latest);
  }

  /** Only reading tells, because VACUUM removes files that the log still lists. */
  private boolean isReadable(FeedRange range, boolean force) {
    try {
      new FeedReader(table).read(range).write().format("noop").mode("append").save();
      return true;
    } catch (Exception e) {
      if (DeltaErrors.isGone(e) || (force && e instanceof RefusedException)) {
        return false;
      }
      throw e;
    }
  }

  Scan read(ReadContext reading, Input input, FeedRange range) {
    Dataset<Row> rows;
    try {
      rows = reading.cache().freeze(new FeedReader(table).read(range));
    } catch (Exception e) {
      if (!DeltaErrors.isGone(e)) {
        throw e;
      }
      throw lost(
          "The change feed of %s no longer has all of versions %d to %d (%s)"
              .formatted(name, range.first(), range.last(), ReadFailures.reason(e)));
    }
    Dataset<Row> noted =
        rows.select(
            col("*"),
            col("_change_type").isin("delete", "update_preimage").as(Scan.GONE),
            col("_commit_version").as(Scan.VERSION),
            col("_commit_timestamp").as(Scan.COMMITTED));
    Scan scan = Scan.whole(reading, input, noted);
    return new Scan(scan.kind(), Scan.Origin.FEED, scan.name(), scan.rows(), scan.extracts());
  }

  static RefusedException lost(String what) {
    return new RefusedException(
        what
            + ". Use LoadOptions.force to go on from the table as it stands, and load a snapshot of it to close the members deleted meanwhile.");
  }
}
