package dev.varve.internal.source.delta;

import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.source.shape.CharColumns;
import dev.varve.internal.source.shape.Types;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.DeltaErrors;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.Input.FeedRange;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a change feed, under the columns that the table has at their end. Delta reads no
 * range of versions across a column's rename, drop or change of type, so each starts a new range.
 */
record FeedReader(DeltaStore table) {

  /** All ranges are part of one query. */
  private static final int MOST_RANGES = 100;

  /** The changes from the version that a range starts at, up to {@code last}. */
  private record Range(long last, Dataset<Row> rows) {}

  Dataset<Row> read(FeedRange feed) {
    // A whole first version counts as inserts of its rows.
    Range read =
        feed.whole()
            ? new Range(feed.first(), asChanges(at(feed.first()), "insert", feed.first()))
            : range(null, feed.first(), feed.last());
    for (int count = feed.whole() ? 0 : 1; read.last() < feed.last(); count++) {
      if (count == MOST_RANGES) {
        throw ChangeFeed.lost(
            "The columns of %s have changed so that Delta cannot read its change feed from version %d on"
                .formatted(feed.table(), feed.whole() ? feed.first() + 1 : feed.first()));
      }
      read = range(read.rows(), read.last() + 1, feed.last());
    }
    return read.rows();
  }

  /** The earlier rows, and those of the range that starts at {@code first}. */
  private Range range(@Nullable Dataset<Row> earlier, long first, long last) {
    StructType now = columns(first);
    StructType before = columnsIfKnown(first - 1).orElse(now);
    Optional<Commit> reshaping = before.equals(now) ? Optional.empty() : commit(first);
    boolean renames = reshaping.filter(Commit::renamesColumn).isPresent();
    // The feed would read the files that such a commit removed by the columns of those it added.
    boolean replaces = reshaping.filter(Commit::replacesAllRows).isPresent();
    Range range =
        (replaces ? Optional.<Range>empty() : longest(first, last))
            .orElseGet(() -> new Range(first, difference(first, renames)));
    if (earlier == null) {
      return range;
    }
    Dataset<Row> rows = renames ? renamed(conform(earlier, before), now) : conform(earlier, now);
    return new Range(range.last(), conform(rows, plain(range.rows().schema())).union(range.rows()));
  }

  /** Delta is the judge of what it can read together, and halving finds its limit. */
  private Optional<Range> longest(long first, long last) {
    Optional<Range> best = changes(first, last);
    if (best.isPresent()) {
      return best;
    }
    for (long good = first - 1, bad = last; bad - good > 1; ) {
      long middle = (good + bad + 1) / 2;
      Optional<Range> range = changes(first, middle);
      if (range.isPresent()) {
        best = range;
        good = middle;
      } else {
        bad = middle;
      }
    }
    return best;
  }

  private Optional<Range> changes(long first, long last) {
    return table.changes(first, last).map(rows -> new Range(last, unpadded(rows)));
  }

  private Dataset<Row> at(long version) {
    return unpadded(table.read(version));
  }

  /**
   * What a commit did, told from the table before and after it. Without column mapping, Delta reads
   * no feed at all from before the latest columns.
   */
  private Dataset<Row> difference(long version, boolean renames) {
    StructType own = plain(table.read(version).schema());
    Dataset<Row> before = renames ? renamed(at(version - 1), own) : conform(at(version - 1), own);
    Dataset<Row> after = at(version);
    // Spark cannot compare these. A row that is deleted and written again comes to the same.
    boolean comparable = !own.catalogString().matches("(?s).*\\b(map<|variant\\b).*");
    return asChanges(comparable ? before.exceptAll(after) : before, "delete", version)
        .union(asChanges(comparable ? after.exceptAll(before) : after, "insert", version));
  }

  private Optional<Commit> commit(long version) {
    return table.history().stream().filter(it -> it.version() == version).findAny();
  }

  private Dataset<Row> asChanges(Dataset<Row> rows, String type, long version) {
    return rows.withColumn("_change_type", lit(type))
        .withColumn("_commit_version", lit(version))
        .withColumn("_commit_timestamp", lit(commit(version).orElseThrow().at()));
  }

  /** The columns of the feed at a version. */
  private StructType columns(long version) {
    return plain(table.read(version).schema())
        .add("_change_type", "string")
        .add("_commit_version", "long")
        .add("_commit_timestamp", "timestamp");
  }

  private Optional<StructType> columnsIfKnown(long version) {
    try {
      return Optional.of(columns(version));
    } catch (Exception e) {
      if (DeltaErrors.isGone(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Casts and unions forget that a column was CHAR, so its padding has to go first. */
  private static Dataset<Row> unpadded(Dataset<Row> rows) {
    return rows.select(
        Arrays.stream(rows.schema().fields())
            .map(field -> CharColumns.unpadded(field).as(field.name()))
            .toArray(Column[]::new));
  }

  private static StructType plain(StructType columns) {
    return (StructType) Types.plain(columns.asNullable());
  }

  /** Matches columns and their fields by name: those that are gone go, and new ones are null. */
  private static Dataset<Row> conform(Dataset<Row> rows, StructType columns) {
    if (plain(rows.schema()).equals(columns)) {
      return rows;
    }
    Map<String, Column> retyped = new HashMap<>();
    for (StructField field : columns.fields()) {
      if (field.dataType() instanceof AtomicType
          && ColumnNames.find(rows.schema(), field.name()).isPresent()) {
        retyped.put(field.name(), ColumnNames.column(field.name()).cast(field.dataType()));
      }
    }
    return rows.withColumns(retyped).to(columns);
  }

  /** A rename moves nothing, and a cast matches nested fields by their places. */
  private static Dataset<Row> renamed(Dataset<Row> rows, StructType columns) {
    String[] old = rows.columns();
    StructField[] now = columns.fields();
    return rows.select(
        IntStream.range(0, now.length)
            .mapToObj(i -> ColumnNames.column(old[i]).cast(now[i].dataType()).as(now[i].name()))
            .toArray(Column[]::new));
  }
}
