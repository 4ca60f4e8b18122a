package dev.varve.internal.adopt;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.schema.Structs;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.model.AuditReport;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Surrogate keys for a table that has none. */
final class NewKeys {

  private NewKeys() {}

  /** The table with the columns that it is going to have. */
  static Dimension outline(Dimension dimension) {
    Job job = dimension.job();
    return new Dimension(
        job,
        dimension.version(),
        dimension.rows().withColumn(job.layout().surrogateKey(), lit(0L)));
  }

  /** The table's totals once it has its keys. */
  static TableTotals totals(AuditReport audit, long issued) {
    return new TableTotals(issued + audit.rows(), audit.rows(), audit.current(), false, false);
  }

  /**
   * The table with its rows numbered by member and then start, above the keys issued before. Of
   * those with one start, a repair keeps the highest, so that goes to the one that ends last. The
   * values settle what is left, so that every run gives the same keys.
   */
  static Dimension addedTo(Dimension dimension, long issued) {
    Job job = dimension.job();
    Dataset<Row> rows = dimension.rows();
    Column[] cells =
        Stream.of(rows.columns()).map(it -> ColumnNames.column(it).as(it)).toArray(Column[]::new);
    Column[] order =
        ArrayUtils.addAll(
            dimension.keyColumns(),
            dimension.codec().start(),
            dimension.codec().end(),
            Hashes.ofStruct(Structs.of(cells), rows.schema()));
    // Each partition of the sort numbers its own range, also when it has to be computed again.
    JavaRDD<Row> numbered =
        rows.orderBy(order).javaRDD().zipWithIndex().map(it -> with(it._1(), issued + it._2() + 1));
    StructType schema = rows.schema().add(job.layout().surrogateKey(), LongType);
    return new Dimension(
        job, dimension.version(), rows.sparkSession().createDataFrame(numbered, schema));
  }

  private static Row with(Row row, long key) {
    @Nullable Object[] cells = new Object[row.length() + 1];
    Arrays.setAll(cells, i -> i < row.length() ? row.get(i) : Long.valueOf(key));
    return RowFactory.create(cells);
  }
}
