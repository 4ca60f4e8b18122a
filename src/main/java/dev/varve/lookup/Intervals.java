package dev.varve.lookup;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import dev.varve.job.Names;
import dev.varve.table.Dimension;
import dev.varve.table.LayoutCodec;
import java.util.ArrayList;
import java.util.List;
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

  static Intervals of(Dimension dimension, long count) {
    LayoutCodec codec = dimension.codec();
    List<String> stored = dimension.job().key();
    List<String> key = IntStream.range(0, stored.size()).mapToObj(i -> PREFIX + i).toList();
    List<Column> columns =
        new ArrayList<>(List.of(codec.id().as(ID), codec.start().as(START), codec.end().as(END)));
    for (int i = 0; i < key.size(); i++) {
      columns.add(Names.column(stored.get(i)).as(key.get(i)));
    }
    Column withdrawn = codec.start().geq(codec.end());
    Dataset<Row> versions = dimension.rows().where(codec.isMember().and(not(withdrawn)));
    return new Intervals(versions.select(columns.toArray(Column[]::new)), key, count);
  }

  Column[] keyColumns() {
    return key.stream().map(name -> col(name)).toArray(Column[]::new);
  }
}
