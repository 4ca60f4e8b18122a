package dev.varve.internal.table;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.input_file_name;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.InWriteCheck;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.job.Job;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Compacts a dimension with its closed versions in files of their own, which most loads skip.
 * OPTIMIZE would mix them with the open ones.
 */
public record Regrouping(DeltaStore table, Job job) {

  private static final long FILE_BYTES = 256L << 20;

  /** An overwrite would undo the first two, and may not give the third its values. */
  private static final List<String> OBSTACLES =
      List.of("clustering", "rowTracking", "identityColumns");

  /**
   * Writes every row again, if the files are twice as many as need be or a load reads a tenth more
   * rows than are open.
   *
   * @return false if the table is one for OPTIMIZE
   */
  public boolean compact() {
    Dimension dimension = Dimension.at(table, job, table.newestVersion());
    Row detail = table.detail();
    if (!detail.getList(detail.fieldIndex("partitionColumns")).isEmpty()
        || !Collections.disjoint(detail.getList(detail.fieldIndex("tableFeatures")), OBSTACLES)) {
      return false;
    }
    Dataset<Row> rows = dimension.rows();
    Column isOpen = dimension.codec().endsFrom(VersionColumns.OPEN);
    Row census = census(rows, isOpen);
    long open = census.getAs("open");
    long closed = census.getAs("closed");
    if (closed == 0 || ScopedConf.areFew(table.spark(), closed)) {
      return false;
    }
    double filesPerRow = (double) detail.<Long>getAs("sizeInBytes") / FILE_BYTES / (open + closed);
    int openFiles = (int) (open * filesPerRow) + 1;
    int closedFiles = (int) (closed * filesPerRow) + 1;
    if (detail.<Long>getAs("numFiles") > 2L * (openFiles + closedFiles)
        || census.<Long>getAs("mixed") > open / 10) {
      new FileGroups(openFiles, closedFiles)
          .write(job, rows, it -> overwrite(it, dimension.version()));
    }
    return true;
  }

  /** Streams and change feeds pass over a commit that says it changes no data. */
  private void overwrite(Dataset<Row> rows, long version) {
    Map<String, String> options = Map.of("dataChange", "false", "optimizeWrite", "false");
    Dataset<Row> fenced = InWriteCheck.over(rows, VersionFence.after(table, version));
    CommitTag.withMetadata(
        table.spark(), Commit.REGROUPING, () -> table.overwrite(fenced, options));
  }

  /** How many rows are open, closed, and closed in a file that has open ones. */
  private static Row census(Dataset<Row> rows, Column isOpen) {
    Column open = col("open");
    Column closed = col("closed");
    return rows.select(input_file_name().as("file"), isOpen.as("open"))
        .groupBy("file")
        .agg(count_if(open).as("open"), count_if(not(open)).as("closed"))
        .agg(
            total(open).as("open"),
            total(closed).as("closed"),
            total(when(open.gt(0), closed)).as("mixed"))
        .first();
  }

  private static Column total(Column counts) {
    return coalesce(sum(counts), lit(0L));
  }
}
