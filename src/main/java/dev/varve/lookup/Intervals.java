package dev.varve.lookup;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Grain;
import dev.varve.job.Names;
import dev.varve.table.Dimension;
import dev.varve.table.LayoutCodec;
import dev.varve.table.Succession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What a fact can match: the key, surrogate key, start and end of each version, under names that no
 * fact has.
 *
 * @param count about how many there are
 */
record Intervals(Dataset<Row> rows, List<String> key, long count) {

  static final String PREFIX = "__varve_";
  static final String ID = PREFIX + "id";
  static final String START = PREFIX + "start";
  static final String END = PREFIX + "end";

  private static final String INHERITED = PREFIX + "inherited";
  private static final String RESERVED = PREFIX + "reserved";
  private static final String STRAY = PREFIX + "stray";

  static Intervals of(Dimension dimension, long count) {
    LayoutCodec codec = dimension.codec();
    List<String> stored = dimension.job().key();
    List<String> key = IntStream.range(0, stored.size()).mapToObj(i -> PREFIX + i).toList();
    List<Column> columns =
        new ArrayList<>(
            List.of(
                codec.id().as(ID),
                codec.start().as(START),
                codec.end().as(END),
                codec.inherited().as(INHERITED),
                codec.reserved().as(RESERVED)));
    for (int i = 0; i < key.size(); i++) {
      columns.add(Names.column(stored.get(i)).as(key.get(i)));
    }
    Dataset<Row> versions =
        dimension
            .rows()
            .where(codec.isMember().and(codec.start().lt(codec.end())))
            .select(columns.toArray(Column[]::new));
    Intervals all = new Intervals(versions, key, count);
    // Reading another tool's rows takes a shuffle, which most tables can do without.
    return dimension.rows().where(codec.inherited()).isEmpty()
        ? all.with(versions)
        : all.asMeant(Grain.of(dimension.job()));
  }

  /** Closes the slivers that another tool left, and drops its reserved rows where they overlap. */
  private Intervals asMeant(Grain grain) {
    return with(
        rows.withColumn(STRAY, col(RESERVED).and(succession().overlaps()))
            .where(not(col(STRAY)))
            .withColumn(END, succession().meantEnd(grain, col(INHERITED))));
  }

  /**
   * Makes each member's rows cover all time, for a table that keeps no versions. Those that it once
   * kept still divide that time between them.
   */
  Intervals timeless() {
    Succession order = succession();
    return with(
        rows.withColumns(
            Map.of(
                START, when(order.endBefore().isNull(), Long.MIN_VALUE).otherwise(col(START)),
                END, greatest(col(END), order.nextStart()))));
  }

  Column[] keyColumns() {
    return key.stream().map(name -> col(name)).toArray(Column[]::new);
  }

  private Succession succession() {
    return new Succession(List.of(keyColumns()), col(START), col(END));
  }

  private Intervals with(Dataset<Row> versions) {
    return new Intervals(versions.drop(INHERITED, RESERVED, STRAY), key, count);
  }
}
