package dev.varve.internal.load;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.date_from_unix_date;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.timestamp_micros;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.source.JobSources;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.Dimension;
import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The tool that loaded a table before its adoption. Its history has the files that it applied, at
 * times of its own choosing, so loading them again would move the past.
 *
 * @param latestStart that of the table when it was adopted
 */
record PreviousLoader(Job job, DimensionState state, LedgerEntry adoption, Instant latestStart) {

  /** A plain UPDATE or DELETE is more likely to be a repair by hand, ahead of the adoption. */
  private static final Pattern LOADS = Pattern.compile("MERGE|WRITE|STREAMING UPDATE|.*AS SELECT");

  private static final String LAST_MOVE = "last_move";

  static Optional<PreviousLoader> of(Job job, DimensionState state) {
    return state
        .ledger()
        .takeover()
        .flatMap(
            entry ->
                Optional.ofNullable(entry.work() == null ? null : entry.work().asOf())
                    .map(latestStart -> new PreviousLoader(job, state, entry, latestStart)));
  }

  /**
   * Parts the pending inputs into those it has applied, unless the options ask for them, and the
   * rest.
   */
  JobSources.Cut cut(List<Input> pending, LoadOptions options, ChangeFiles reader) {
    if (options.source() != null) {
      return new JobSources.Cut(List.of(), pending);
    }
    List<Input> applied = appliedFiles(pending, options, reader);
    List<Input> rest = new ArrayList<>(pending);
    rest.removeAll(new HashSet<>(applied));
    if (!rest.isEmpty() && startsFeed(rest.get(rest.size() - 1))) {
      // A commit after the latest start may have been applied too, but to repeat it moves no start.
      Instant reached = Collections.min(List.of(latestStart, lastLoad()));
      JobSources.Cut feed = reader.sources().cutFeed(rest.remove(rest.size() - 1), reached);
      applied.addAll(feed.before());
      rest.addAll(feed.after());
    }
    return new JobSources.Cut(applied, rest);
  }

  private boolean startsFeed(Input input) {
    Predicate<Input> ofFeed = it -> it.kind() == Input.Kind.CHANGES && it.version() != null;
    return job.changes() != null
        && job.changes().changeFeed()
        && ofFeed.test(input)
        && state.ledger().loaded().stream().noneMatch(ofFeed);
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
    if (changes == null
        || changeFiles.isEmpty()
        || (JobSources.isDated(changes) && options.asOf() != null)) {
      return applied;
    }
    long lastLoad = lastLoad().toEpochMilli();
    if (changes.effectiveAt() != null) {
      try {
        applied.addAll(shownByTheTable(changeFiles, lastLoad, reader));
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        // Once the adopted version is vacuumed, a file that turns up is new, however old its time.
        if (!JobSources.isGone(e)) {
          throw e;
        }
      }
    } else {
      changeFiles.stream()
          .filter(it -> JobSources.isDated(changes) ? isOlder(it) : it.modified() <= lastLoad)
          .forEach(applied::add);
    }
    return applied;
  }

  /** One that is dated now shows the present, even if a version starts in the future. */
  private boolean isOldSnapshot(Input input) {
    Source snapshots = job.snapshots();
    return input.kind() == Input.Kind.SNAPSHOT
        && isOlder(input)
        && ((snapshots != null && JobSources.isDated(snapshots))
            || input.asOf().toEpochMilli() == input.modified());
  }

  private boolean isOlder(Input input) {
    return input.asOf().isBefore(latestStart);
  }

  /** When it last wrote to the table. What arrived later, it cannot have applied. */
  private Instant lastLoad() {
    return LongStream.iterate(adoption.basedOn(), it -> it >= 0, it -> it - 1)
        .mapToObj(state.table().log()::commit)
        .takeWhile(Optional::isPresent)
        .flatMap(Optional::stream)
        .filter(commit -> LOADS.matcher(commit.operation()).matches())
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
    Grain grain = Grain.of(job);
    Row reach = lastMoves(adopted, state.shape()).agg(max(LAST_MOVE)).first();
    Instant beyond = reach.isNullAt(0) ? latestStart : grain.start(reach.getLong(0) + 1);
    Column lastMove =
        grain.days()
            ? date_from_unix_date(col(LAST_MOVE).cast("int")).cast("timestamp")
            : timestamp_micros(col(LAST_MOVE));
    Column at = col(SourceBatch.AT);

    Set<Integer> newer = new HashSet<>();
    reader.read(
        files,
        (rows, shape) ->
            rows
                .join(lastMoves(adopted, shape), SourceBatch.KEY, "left")
                .where(not(coalesce(at.leq(lastMove), lit(false))))
                .groupBy(ChangeFiles.POSITION)
                .agg(coalesce(max(at.geq(beyond)), lit(false)))
                .collectAsList()
                .stream()
                .filter(it -> it.getBoolean(1) || files.get(it.getInt(0)).modified() > lastLoad)
                .forEach(it -> newer.add(it.getInt(0))));
    return IntStream.range(0, files.size())
        .filter(position -> !newer.contains(position))
        .mapToObj(files::get)
        .toList();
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
