package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.BooleanType;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.spark.JavaSerialized;
import dev.varve.internal.table.Dimension;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The cells that an erasure blanks, as a bitmap of surrogate keys for each column. */
public final class LostCells {
  private LostCells() {}

  /**
   * By column, true in the dimension's rows that lose its value. A column that loses none is left
   * out.
   *
   * @param cells two longs for each: its column's position among the names, and its surrogate key
   */
  public static Map<String, Column> byColumn(
      Dimension dimension, List<String> names, Dataset<Row> cells) {
    Map<String, Column> lost = new TreeMap<>();
    idsByColumn(cells).forEach((i, ids) -> lost.put(names.get(i), hasId(dimension, ids)));
    return lost;
  }

  private static Map<Integer, Roaring64NavigableMap> idsByColumn(Dataset<Row> cells) {
    Map<Integer, Roaring64NavigableMap> all = new HashMap<>();
    JavaRDD<JavaSerialized<Map<Integer, Roaring64NavigableMap>>> parts =
        InternalRows.foldLongs(
            cells,
            longs -> {
              Map<Integer, Roaring64NavigableMap> some = new HashMap<>();
              while (longs.hasNext()) {
                ids(some, (int) longs.nextLong()).addLong(longs.nextLong());
              }
              return new JavaSerialized<>(some);
            });
    parts.collect().forEach(it -> it.unpack().forEach((i, some) -> ids(all, i).or(some)));
    return all;
  }

  private static Roaring64NavigableMap ids(Map<Integer, Roaring64NavigableMap> among, int column) {
    return among.computeIfAbsent(column, any -> new Roaring64NavigableMap());
  }

  private static Column hasId(Dimension dimension, Roaring64NavigableMap ids) {
    UDF1<@Nullable Long, Boolean> test = id -> id != null && ids.contains(id);
    return udf(test, BooleanType).apply(dimension.codec().id());
  }
}
