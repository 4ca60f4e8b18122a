package dev.varve.internal.table;

import static org.apache.spark.sql.functions.not;

import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.job.Job;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** How many files open and closed versions get. Kept apart, the closed ones can be skipped. */
record FileGroups(int open, int closed) {

  /** Spark 4.1 would merge a union of single partitions, and so the files that they become. */
  private static final Map<String, String> KEEP_PARTITIONS =
      Map.of("spark.sql.unionOutputPartitioning", "false");

  /** Each file costs every later MERGE, so a few closed versions get none of their own. */
  static boolean pay(ChangeSet changes) {
    return changes.ended() > 0
        && !ScopedConf.areFew(changes.rows().sparkSession(), changes.ended());
  }

  static FileGroups of(ChangeSet changes) {
    return new FileGroups(
        changes.tasks(changes.size() - changes.ended()), changes.tasks(changes.ended()));
  }

  /** Hands the writer rows in the table's columns, with a partition for each file. */
  void write(Job job, Dataset<Row> rows, Consumer<Dataset<Row>> writer) {
    Column isOpen = new LayoutCodec(job, rows.schema()).endsFrom(VersionColumns.OPEN);
    try (ScopedConf unused = ScopedConf.apply(rows.sparkSession(), KEEP_PARTITIONS)) {
      writer.accept(
          rows.where(isOpen).coalesce(open).union(rows.where(not(isOpen)).coalesce(closed)));
    }
  }
}
