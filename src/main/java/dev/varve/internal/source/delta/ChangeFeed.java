package dev.varve.internal.source.delta;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.Frames;
import dev.varve.internal.source.JobSources;
import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.job.Location;
import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;

/** A Delta table's change data feed, as changes. */
public final class ChangeFeed {

  /** Whether the row shows what a commit took away: a deleted row, or one before its update. */
  public static final String GONE = Scan.NOTE + "gone";

  public static final String VERSION = Scan.NOTE + "version";
  public static final String COMMITTED = Scan.NOTE + "committed";

  /** The feed's own columns, which a job may use but does not store unless it says so. */
  public static final List<String> COLUMNS =
      List.of("_change_type", "_commit_version", "_commit_timestamp");

  private static final String PROPERTY = "delta.enableChangeDataFeed";

  /**
   * The versions that one load reads. The input's name records them.
   *
   * @param whole whether version {@code first} is read as all the table's rows, not as its changes
   */
  private record Stretch(String table, boolean whole, long first, long last) {

    private static final Pattern NAME =
        Pattern.compile("(.*) \\((rows|changes) of version (\\d+) to (\\d+)\\)");

    static Optional<Stretch> of(Input input) {
      return Optional.of(NAME.matcher(input.name()))
          .filter(Matcher::matches)
          .map(
              it ->
                  new Stretch(
                      it.group(1),
                      it.group(2).equals("rows"),
                      Long.parseLong(it.group(3)),
                      Long.parseLong(it.group(4))));
    }

    String name() {
      return table
          + (whole ? " (rows" : " (changes")
          + " of version "
          + first
          + " to "
          + last
          + ")";
    }

    Input like(Input other) {
      return new Input(other.kind(), name(), other.asOf(), 0, 0, other.tableId(), last, null);
    }
  }

  private ChangeFeed() {}

  public static List<Input> pending(
      SparkSession caller,
      SparkSession spark,
      Location location,
      List<Input> loaded,
      Instant asOf,
      boolean force) {
    DeltaReader table = find(caller, spark, location);
    Input now = table.input(Input.Kind.CHANGES, asOf);
    long latest = Objects.requireNonNull(now.version());
    Input before =
        loaded.stream().filter(it -> Stretch.of(it).isPresent()).reduce((a, b) -> b).orElse(null);
    Stretch stretch;
    if (before == null) {
      stretch = firstStretch(table, latest, force);
    } else {
      long position = Objects.requireNonNull(before.version());
      boolean sameTable = Objects.equals(before.tableId(), now.tableId()) && position <= latest;
      if (sameTable && position == latest) {
        return List.of();
      }
      stretch = new Stretch(table.name(), false, position + 1, latest);
      if (force && !(sameTable && isReadable(table, stretch, force))) {
        stretch = new Stretch(table.name(), true, latest, latest);
      } else if (!sameTable) {
        throw lost(
            "%s is not the table whose feed was loaded up to version %d: it has been replaced"
                .formatted(table.name(), position));
      }
    }
    return List.of(stretch.like(now));
  }

  /** Parts an input into the commits up to a time and those after it. */
  public static JobSources.Cut cut(
      SparkSession caller, SparkSession spark, Location location, Input input, Instant time) {
    Stretch all = Stretch.of(input).orElseThrow();
    Column earlier = col("timestamp").leq(time).and(col("version").leq(all.last()));
    long reached =
        find(caller, spark, location)
            .table()
            .history()
            .where(earlier)
            .agg(coalesce(max("version"), lit(-1L)))
            .first()
            .getLong(0);
    if (reached < all.first()) {
      return new JobSources.Cut(List.of(), List.of(input));
    }
    return new JobSources.Cut(
        List.of(new Stretch(all.table(), all.whole(), all.first(), reached).like(input)),
        reached == all.last()
            ? List.of()
            : List.of(new Stretch(all.table(), false, reached + 1, all.last()).like(input)));
  }

  private static DeltaReader find(SparkSession caller, SparkSession spark, Location location) {
    return DeltaReader.find(caller, spark, location)
        .orElseThrow(
            () ->
                new InvalidJobException(
                    "changes.change_feed needs the path or name of a Delta table, and there is none at %s."
                        .formatted(
                            location instanceof Location.Path path
                                ? path.path()
                                : Frames.name(location))));
  }

  /** From the oldest version after which the feed is complete. */
  private static Stretch firstStretch(DeltaReader table, long latest, boolean force) {
    Column enabled = col("properties").getItem(PROPERTY).cast("boolean");
    if (table.table().detail().where(enabled).isEmpty()) {
      throw new RefusedException(
          "%s has no change data feed. Set its table property %s to true, or load it as snapshots."
              .formatted(table.name(), PROPERTY));
    }
    Column switched = col("operationParameters").getItem("properties").contains(PROPERTY);
    List<Row> history =
        table
            .table()
            .history()
            .where(col("version").leq(latest))
            .select(col("version"), switched)
            .orderBy("version")
            .collectAsList();
    for (Row commit : history) {
      Stretch stretch = new Stretch(table.name(), true, commit.getLong(0), latest);
      boolean mayStart = commit.equals(history.get(0)) || Objects.equals(commit.get(1), true);
      if (mayStart && isReadable(table, stretch, force)) {
        return stretch;
      }
    }
    return new Stretch(table.name(), true, latest, latest);
  }

  /** Only reading tells, because VACUUM removes files that the log still lists. */
  private static boolean isReadable(DeltaReader table, Stretch stretch, boolean force) {
    try {
      rows(table, stretch).write().format("noop").mode("append").save();
      return true;
    } catch (Exception e) {
      if (ReadFailures.isGone(e) || (force && e instanceof RefusedException)) {
        return false;
      }
      throw e;
    }
  }

  static String tableOf(Input input) {
    return Stretch.of(input).orElseThrow().table();
  }

  static List<Scan> read(ReadContext reading, DeltaReader table, Input input) {
    Stretch stretch = Stretch.of(input).orElseThrow();
    Dataset<Row> rows;
    try {
      rows = reading.resources().freeze(rows(table, stretch));
    } catch (Exception e) {
      if (!ReadFailures.isGone(e)) {
        throw e;
      }
      throw lost(
          "The change feed of %s no longer has all of versions %d to %d (%s)"
              .formatted(table.name(), stretch.first(), stretch.last(), ReadFailures.reason(e)));
    }
    Dataset<Row> noted =
        rows.select(
            col("*"),
            col("_change_type").isin("delete", "update_preimage").as(GONE),
            col("_commit_version").as(VERSION),
            col("_commit_timestamp").as(COMMITTED));
    Scan part = Scan.whole(reading, input, noted);
    return List.of(
        new Scan(part.kind(), Scan.Origin.FEED, part.name(), part.rows(), part.extracts()));
  }

  private static Dataset<Row> rows(DeltaReader table, Stretch stretch) {
    FeedReader feed = new FeedReader(table);
    return stretch.whole()
        ? feed.rowsAndChanges(stretch.first(), stretch.last())
        : feed.changes(stretch.first(), stretch.last());
  }

  /**
   * Drops what a commit took away from a member that it also wrote. What is left of such rows ends
   * a member, be it by a delete, by an update of the key or by one that {@code where} leaves out.
   *
   * @param rows observations, with the notes {@link #GONE} and {@link #VERSION}
   */
  public static Dataset<Row> netOfEachCommit(Dataset<Row> rows) {
    String written = Scan.NOTE + "written";
    return rows.withColumn(
            written, max(not(col(GONE))).over(Window.partitionBy(SourceBatch.KEY, VERSION)))
        .where(not(col(GONE).and(col(written))))
        .drop(written, GONE, VERSION);
  }

  static RefusedException lost(String what) {
    return new RefusedException(
        what
            + ". Use LoadOptions.force to go on from the table as it stands, and load a snapshot of it to close the members deleted meanwhile.");
  }
}
