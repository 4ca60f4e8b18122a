package dev.varve.internal.join;

import static dev.varve.internal.join.JoinInput.END;
import static dev.varve.internal.join.JoinInput.KEY;
import static dev.varve.internal.join.JoinInput.PRESENT;
import static dev.varve.internal.join.JoinInput.START;
import static dev.varve.internal.schema.VersionColumns.OPEN;
import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.first;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.least;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.plan.compare.KeyFilter;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.VersionWindow;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Join;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** The join over time of some members' versions, as timelines in {@link Join#RANGES}. */
record IntervalJoin(Job job, List<JoinInput> inputs, TouchedMembers members, LoadCache cache) {
  private static final String FROM = Join.RANGES.from();
  private static final String TO = Objects.requireNonNull(Join.RANGES.to());
  private static final String PIECE = "_varve_piece";

  /** For the joined table as it is, if there is one. */
  Dataset<Row> ranges(Optional<Dimension> joined) {
    boolean some = members.test().isPresent();
    Dataset<Row> rows = base().rows(members::has, job);
    Dataset<Row> base = some ? cache.cache(rows) : rows;
    Dataset<Row> ranges =
        base.where(col(PRESENT))
            .withColumnsRenamed(Map.of(START, FROM, END, TO))
            .drop(KEY, PRESENT);
    for (JoinInput partner : inputs.subList(1, inputs.size())) {
      Dataset<Row> versions = partner.rows(some ? namedIn(base, partner.by()) : members::has, job);
      ranges = cut(ranges, partner.by(), withGaps(versions.where(col(PRESENT)), partner));
    }
    if (joined.isPresent()) {
      ranges = ranges.unionByName(gone(base, joined.get()), true);
    }
    return ranges.withColumns(Map.of(FROM, time(col(FROM)), TO, time(col(TO))));
  }

  private JoinInput base() {
    return inputs.get(0);
  }

  private UnaryOperator<Column> namedIn(Dataset<Row> base, MatchKey by) {
    if (by.equals(base().key())) {
      return members::has;
    }
    KeyFilter named = KeyFilter.of(base, by.hash());
    return hash -> named.test(cache, hash);
  }

  /** Adds rows of nulls before, between and after a member's versions, so that all time has one. */
  private static Dataset<Row> withGaps(Dataset<Row> versions, JoinInput partner) {
    VersionWindow window = JoinInput.window();
    Column pieces =
        array(
            piece(coalesce(window.endBefore(), lit(Long.MIN_VALUE)), col(START), false),
            piece(col(START), col(END), true),
            piece(when(window.nextStart().equalTo(OPEN), col(END)), lit(OPEN), false));
    Column piece = col(PIECE);
    List<Column> columns =
        new ArrayList<>(
            List.of(col(KEY), piece.getField(START).as(START), piece.getField(END).as(END)));
    partner
        .columns()
        .keySet()
        .forEach(it -> columns.add(when(piece.getField(PRESENT), column(it)).as(it)));
    return versions
        .withColumn(PIECE, pieces)
        .withColumn(PIECE, explode(piece))
        .select(columns.toArray(Column[]::new))
        .where(JoinInput.validity().isLive());
  }

  private static Column piece(Column start, Column end, boolean present) {
    return struct(start.as(START), end.as(END), lit(present).as(PRESENT));
  }

  /** Cuts each range where the pieces of its partner do. One without a partner stays whole. */
  private static Dataset<Row> cut(Dataset<Row> ranges, MatchKey by, Dataset<Row> pieces) {
    Column overlap = new Validity(col(FROM), col(TO)).overlaps(JoinInput.validity());
    return ranges
        .join(pieces, by.value().equalTo(col(KEY)).and(overlap), "left")
        .withColumns(Map.of(FROM, greatest(FROM, START), TO, least(TO, END)))
        .drop(KEY, START, END);
  }

  /** An empty range for each member that the base no longer has at any time. */
  private Dataset<Row> gone(Dataset<Row> base, Dimension joined) {
    MatchKey key = base().key();
    Column member = struct(key.names().stream().map(ColumnNames::column).toArray(Column[]::new));
    Dataset<Row> known = base.select(col(KEY), member.as(PIECE), col(PRESENT));
    if (members.mayLackRows()) {
      known =
          known.union(
              keysOf(joined)
                  .where(members.has(key.hash()))
                  .select(key.value(), member, lit(false)));
    }
    return known
        .groupBy(KEY)
        .agg(first(PIECE).as(PIECE), bool_or(col(PRESENT)).as(PRESENT))
        .where(not(col(PRESENT)))
        .select(col(PIECE + ".*"), lit(0L).as(FROM), lit(0L).as(TO));
  }

  /** The keys of its versions, in the base's types. */
  private Dataset<Row> keysOf(Dimension joined) {
    LayoutCodec codec = joined.codec();
    Column live = new Validity(codec.start(), codec.end()).isLive();
    return joined
        .rows()
        .where(codec.isMember().and(live).and(not(codec.inferred().or(codec.reserved()))))
        .select(
            base().key().fields().stream()
                .map(it -> column(it.name()).cast(it.dataType()).as(it.name()))
                .toArray(Column[]::new));
  }

  private Column time(Column tick) {
    return when(tick.notEqual(OPEN), new LayoutCodec(job, new StructType()).time(tick))
        .cast(TimestampType);
  }
}
