package dev.varve.internal.catalyst;

import java.nio.LongBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works on a DataFrame's rows as Spark holds them, without converting each to Java and back. */
public final class InternalRows {

  private static final Logger LOG = LoggerFactory.getLogger(InternalRows.class);

  /** Rows that are kept in the executors until they are released. */
  public record Kept(Dataset<Row> rows, Runnable release) {}

  private InternalRows() {}

  /** Turns each partition, which is given with its number, into rows of another schema. */
  public static Dataset<Row> mapPartitions(
      Dataset<Row> rows,
      StructType output,
      Function2<Integer, Iterator<NamedRow>, Iterator<NamedRow>> mapping) {
    StructType input = rows.schema();
    JavaRDD<InternalRow> mapped =
        rdd(rows)
            .map(row -> new NamedRow(row.copy(), input))
            .mapPartitionsWithIndex(mapping, false)
            .map(named -> named.row);
    return frame(rows, mapped, output);
  }

  /** The rows of a small DataFrame. */
  public static List<NamedRow> collect(Dataset<Row> rows) {
    return Stream.of(rows.queryExecution().executedPlan().executeCollect())
        .map(row -> new NamedRow(row, rows.schema()))
        .toList();
  }

  /** Sums up each partition of a DataFrame of longs, none of them null. They come row by row. */
  public static <T> JavaRDD<T> foldLongs(
      Dataset<Row> longs, Function<PrimitiveIterator.OfLong, T> summary) {
    int width = longs.columns().length;
    return rdd(longs)
        .mapPartitions(rows -> List.of(summary.call(new LongCells(rows, width))).iterator());
  }

  /** All cells of such a DataFrame, row by row. */
  public static long[] collectLongs(Dataset<Row> longs) {
    List<long[]> partitions =
        foldLongs(
                longs,
                cells -> {
                  LongStream.Builder some = LongStream.builder();
                  cells.forEachRemaining(some);
                  return some.build().toArray();
                })
            .collect();
    LongBuffer all = LongBuffer.allocate(partitions.stream().mapToInt(it -> it.length).sum());
    partitions.forEach(all::put);
    return all.array();
  }

  /**
   * Keeps the rows once they have been computed. Unlike a local checkpoint this keeps their
   * lineage, so it survives a lost executor. Unlike {@code Dataset.persist} it is unknown to the
   * session's cache manager, which would drop or rebuild it whenever the table that it came from
   * changes.
   */
  public static Kept cache(Dataset<Row> rows) {
    JavaRDD<InternalRow> kept =
        rdd(rows).map(InternalRow::copy).persist(StorageLevel.MEMORY_AND_DISK());
    return new Kept(frame(rows, kept, rows.schema()), () -> kept.unpersist(false));
  }

  public static int partitions(Dataset<Row> rows) {
    return rdd(rows).getNumPartitions();
  }

  /** Reads and counts every row, in one job. */
  public static long compute(Dataset<Row> rows) {
    return rdd(rows.select()).count();
  }

  /** A local checkpoint, which the public API has no way to free. */
  public static Kept checkpoint(Dataset<Row> rows) {
    Dataset<Row> copy = rows.localCheckpoint(true);
    RDD<InternalRow> kept = ((LogicalRDD) copy.queryExecution().logical()).rdd();
    return new Kept(copy, () -> kept.unpersist(false));
  }

  /** Stands for the file that a task is reading. As a string it is its URI, or empty for none. */
  public static Object currentFile() {
    return InputFileBlockHolder.getInputFilePath();
  }

  private static JavaRDD<InternalRow> rdd(Dataset<Row> rows) {
    // The SQL tab of Spark's UI leaves out what runs as an RDD.
    String step = rows.sparkSession().sparkContext().getLocalProperty("spark.job.description");
    LOG.debug("{}\n{}", step, rows.queryExecution());
    return rows.queryExecution().toRdd().toJavaRDD();
  }

  private static Dataset<Row> frame(Dataset<Row> of, JavaRDD<InternalRow> rows, StructType schema) {
    return of.queryExecution().sparkSession().internalCreateDataFrame(rows.rdd(), schema, false);
  }

  private static final class LongCells implements PrimitiveIterator.OfLong {
    private final Iterator<InternalRow> rows;
    private final int width;
    private InternalRow row = InternalRow.empty();
    private int column;

    LongCells(Iterator<InternalRow> rows, int width) {
      this.rows = rows;
      this.width = width;
      this.column = width;
    }

    @Override
    public boolean hasNext() {
      return column < width || rows.hasNext();
    }

    @Override
    public long nextLong() {
      if (column == width) {
        row = rows.next();
        column = 0;
      }
      return row.getLong(column++);
    }
  }
}
