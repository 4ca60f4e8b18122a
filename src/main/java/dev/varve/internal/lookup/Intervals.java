package dev.varve.internal.lookup;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.VersionWindow;
import dev.varve.internal.text.ColumnNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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

  /** True in a reserved row, and in one whose key is another spelling of what facts look for. */
  private static final String YIELDS = PREFIX + "yields";

  /** Takes the key columns by name, in the form in which facts are compared with them. */
  static Intervals of(Dimension dimension, Map<String, Column> comparable, long count) {
    LayoutCodec codec = dimension.codec();
    List<String> key = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    Column respelled = lit(false);
    for (Map.Entry<String, Column> part : comparable.entrySet()) {
      String name = PREFIX + key.size();
      key.add(name);
      columns.add(part.getValue().as(name));
      respelled = respelled.or(not(part.getValue().eqNullSafe(ColumnNames.column(part.getKey()))));
    }
    Collections.addAll(
        columns,
        codec.id().as(ID),
        codec.start().as(START),
        codec.end().as(END),
        codec.inherited().as(INHERITED),
        codec.reserved().or(respelled).as(YIELDS));
    Dataset<Row> versions =
        dimension
            .rows()
            .where(codec.isMember().and(new Validity(codec.start(), codec.end()).isLive()))
            .select(columns.toArray(Column[]::new));
    Intervals all = new Intervals(versions, List.copyOf(key), count);
    // Looking at a row's neighbours takes a shuffle, which most tables can do without.
    return all.with(
        versions.where(col(INHERITED).or(col(YIELDS))).isEmpty()
            ? versions
            : all.window().asMeant(versions, Grain.of(dimension.job()), INHERITED, YIELDS, END));
  }

  /**
   * Makes each member's rows cover all time, for a table that keeps no versions. Those that it once
   * kept still divide that time between them.
   */
  Intervals timeless() {
    VersionWindow order = window();
    return with(
        rows.withColumns(
            Map.of(
                START, when(order.endBefore().isNull(), Long.MIN_VALUE).otherwise(col(START)),
                END, greatest(col(END), order.nextStart()))));
  }

  Column[] keyColumns() {
    return key.stream().map(name -> col(name)).toArray(Column[]::new);
  }

  VersionWindow window() {
    return new VersionWindow(List.of(keyColumns()), col(START), col(END));
  }

  private Intervals with(Dataset<Row> versions) {
    return new Intervals(versions.drop(INHERITED, YIELDS), key, count);
  }
}
