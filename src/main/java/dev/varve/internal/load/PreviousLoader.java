package dev.varve.internal.load;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.LoadRecord;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.DeltaErrors;
import dev.varve.internal.table.Dimension;
import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.Input.FeedRange;
import dev.varve.model.LoadOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/**
 * The tool that loaded a table before its adoption. Its history has the files that it applied, at
 * times of its own choosing, so loading them again would move the past.
 *
 * @param latestStart that of the table when it was adopted, or its last load if it had no dates
 */
record PreviousLoader(Job job, DimensionState state, LedgerEntry adoption, Instant latestStart) {

  /** Pending inputs, by whether it has applied them. */
  record Split(List<Input> beforeAdoption, List<Input> rest) {}

  private static final String LAST_MOVE = "last_move";

  static Optional<PreviousLoader> of(Job job, DimensionState state) {
    Optional<LedgerEntry> adoption = state.history().takeover();
    return adoption
        .map(LedgerEntry::work)
        .map(LoadRecord::asOf)
        .map(latestStart -> new PreviousLoader(job, state, adoption.orElseThrow(), latestStart));
  }

  /**
   * Parts the pending inputs into those it has applied, unless the options ask for them, and the
   * rest.
   */
  Split split(List<Input> pending, LoadOptions options, ChangeFiles reader) {
    if (options.source() != null) {
      return new Split(List.of(), pending);
    }
    List<Input> applied = appliedFiles(pending, options, reader);
    List<Input> rest = new ArrayList<>(pending);
    rest.removeAll(new HashSet<>(applied));
    Input last = rest.isEmpty() ? null : rest.get(rest.size() - 1);
    if (last != null && last.feed() != null && !hasLoadedDeltaChanges()) {
      FeedRange feed = last.feed();
      // A commit after the latest start may have been applied too, but to repeat it moves no start.
      Instant time = Collections.min(List.of(latestStart, lastLoad()));
      long reached = Math.min(feed.last(), reader.sources().changeFeed().versionAt(time));
      if (reached >= feed.first()) {
        rest.remove(rest.size() - 1);
        applied.add(
            last.withFeed(new FeedRange(feed.table(), feed.whole(), feed.first(), reached)));
        if (reached < feed.last()) {
          rest.add(last.withFeed(new FeedRange(feed.table(), false, reached + 1, feed.last())));
        }
      }
    }
    return new Split(applied, rest);
  }

  private boolean hasLoadedDeltaChanges() {
    return state.history().recorded().stream()
        .anyMatch(it -> it.kind() == Input.Kind.CHANGES && it.version() != null);
  }

  private List<Input> appliedFiles(List<Input> pending, LoadOptions options, ChangeFiles reader) {
    List<Input> applied = new ArrayList<>();
    List<Input> changeFiles = new ArrayList<>();
    for (Input input : pending) {
      if (input.modified() >= adoption.committedAt().toEpochMilli()) {
        continue;
      }
      if (input.kind() == Input.Kind.CHANGES && input.size() > 0) {
        changeFiles.add(input);
      } else if (options.asOf() == null && isOldSnapshot(input)) {
        applied.add(input);
      }
    }
    Source changes = job.changes();
    if (changes == null || changeFiles.isEmpty() || (changes.isDated() && options.asOf() != null)) {
      return applied;
    }
    long lastLoad = lastLoad().toEpochMilli();
    if (changes.effectiveAt() != null) {
      try {
        applied.addAll(shownByTheTable(changeFiles, lastLoad, reader));
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        // Once the adopted version is vacuumed, a file that turns up is new, however old its time.
        if (!DeltaErrors.isGone(e)) {
          throw e;
        }
      }
    } else {
      changeFiles.stream()
          .filter(it -> changes.isDated() ? isOlder(it) : it.modified() <= lastLoad)
          .forEach(applied::add);
    }
    return applied;
  }

  /** One that is dated now shows the present, even if a version starts in the future. */
  private boolean isOldSnapshot(Input input) {
    Source snapshots = job.snapshots();
    return input.kind() == Input.Kind.SNAPSHOT
        && isOlder(input)
        && ((snapshots != null && snapshots.isDated())
            || input.asOf().toEpochMilli() == input.modified());
  }

  private boolean isOlder(Input input) {
    return input.asOf().isBefore(latestStart);
  }

  /**
   * When it last loaded the table. What arrived later, it cannot have applied. A plain UPDATE or
   * DELETE is more likely to be a repair by hand, ahead of the adoption.
   */
  private Instant lastLoad() {
    return state
        .table()
        .log()
        .backFrom(adoption.basedOn())
        .filter(Commit::loadsRows)
        .map(Commit::at)
        .findFirst()
        .orElse(latestStart);
  }

  /**
   * The files whose every change the history has gone past: that of its own member or, for a file
   * that was there at the last load, that of any member.
   */
  private List<Input> shownByTheTable(List<Input> files, long lastLoad, ChangeFiles reader) {
    Dimension adopted = Dimension.at(state.table(), job, adoption.deltaVersion());

    Long reach = lastMoves(adopted, state.shape()).agg(max(LAST_MOVE)).as(Encoders.LONG()).first();
    // In a table that had no dates, any member may have moved as late as the last load.
    boolean undated = reach != null && reach < Grain.of(job).tick(latestStart);
    Instant beyond = reach == null || undated ? latestStart : Grain.of(job).start(reach + 1);
    Column lastMove =
        undated
            ? when(col(LAST_MOVE).isNotNull(), lit(latestStart))
            : adopted.codec().time(col(LAST_MOVE)).cast("timestamp");
    Column at = col(SourceBatch.AT);
    List<Row> ahead = new ArrayList<>();
    reader.read(
        files,
        (rows, shape) ->
            ahead.addAll(
                rows.join(lastMoves(adopted, shape), SourceBatch.KEY, "left")
                    .where(not(coalesce(at.leq(lastMove), lit(false))))
                    .groupBy(ChangeFiles.POSITION)
                    .agg(coalesce(max(at.geq(beyond)), lit(false)).as("beyond"))
                    .collectAsList()));
    Set<Input> shown = new LinkedHashSet<>(files);
    for (Row row : ahead) {
      Input file = files.get(row.<Integer>getAs(ChangeFiles.POSITION));
      if (row.<Boolean>getAs("beyond") || file.modified() > lastLoad) {
        shown.remove(file);
      }
    }
    return List.copyOf(shown);
  }

  /** Each member's key, and the last tick at which one of its versions starts or ends. */
  private static Dataset<Row> lastMoves(Dimension dimension, Shape shape) {
    Column end = col(VersionColumns.END);
    return dimension
        .versions(shape)
        .groupBy(VersionColumns.KEY)
        .agg(
            max(when(end.equalTo(VersionColumns.OPEN), col(VersionColumns.START)).otherwise(end))
                .as(LAST_MOVE));
  }
}
