package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.KeyText;
import dev.varve.internal.ledger.RejectsTable;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.RejectColumns;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.DeltaStore;
import java.time.Instant;
import java.util.Arrays;
import java.util.OptionalLong;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/** Finds the rejects that an erasure blanked and that can be read again. */
record RestoredRejects(DimensionState state) {

  /** Boolean: whether a row's key was blanked too. */
  static final String STRAY_KEY = "_varve_stray_key";

  private DeltaStore store() {
    return RejectsTable.of(state.table()).store();
  }

  /** The version of the rejects that the first RESTORE since a time made. */
  OptionalLong firstRestoreAfter(Instant time) {
    if (!store().exists()) {
      return OptionalLong.empty();
    }
    CommitLog log = store().log();
    return log.backFrom(log.newest())
        .takeWhile(it -> !it.at().isBefore(time))
        .filter(Commit::isRestore)
        .mapToLong(Commit::version)
        .min();
  }

  /** Those among the legible rows, with the column {@link #STRAY_KEY}. */
  Dataset<Row> erased(Dataset<Row> legible, Dataset<Row> erasures, OptionalLong restore) {
    Column key = KeyText.parse(col(RejectColumns.KEY), state.shape().key());
    Dataset<Row> members = erasures.select(col(EventColumns.KEY).as("member"));
    Dataset<Row> keyed =
        legible
            .join(members, key.equalTo(col("member")), "left_semi")
            .withColumn(STRAY_KEY, lit(false));
    if (restore.isEmpty()) {
      return keyed;
    }
    Dataset<Row> others = legible.join(members, key.equalTo(col("member")), "left_anti");
    return keyed.unionByName(
        store()
            .readIfKept(restore.getAsLong() - 1)
            .map(before -> blankedIn(before, others))
            .orElseGet(() -> keyless(others, erasures)));
  }

  /**
   * The values by which they were found are gone, so the table before the RESTORE has to tell: it
   * lacked these rows, and had blank ones from the same try and file.
   */
  private static Dataset<Row> blankedIn(Dataset<Row> before, Dataset<Row> legible) {
    Column[] columns = Arrays.stream(legible.columns()).map(it -> col(it)).toArray(Column[]::new);
    Dataset<Row> blanks =
        before
            .where(col(RejectColumns.REASON).equalTo(RejectColumns.ERASED))
            .select(
                col(EventsTable.ATTEMPT).as("its_attempt"),
                col(RejectColumns.SOURCE).as("its_source"),
                col(RejectColumns.KEY).as("its_key"));
    Column same =
        col(EventsTable.ATTEMPT)
            .equalTo(col("its_attempt"))
            .and(col(RejectColumns.SOURCE).eqNullSafe(col("its_source")))
            .and(col("its_key").isNull().or(col("its_key").equalTo(col(RejectColumns.KEY))));
    return legible
        .except(before.select(columns))
        .join(blanks, same)
        .groupBy(columns)
        .agg(max(col("its_key")).isNull().as(STRAY_KEY));
  }

  /** Without it, any row that has no key and is older than an erasure may be one. */
  private static Dataset<Row> keyless(Dataset<Row> legible, Dataset<Row> erasures) {
    long newest = erasures.agg(max(EventColumns.LOAD_ID)).as(Encoders.LONG()).first();
    return legible
        .where(col(RejectColumns.KEY).isNull().and(col(EventColumns.LOAD_ID).lt(newest)))
        .withColumn(STRAY_KEY, lit(false));
  }
}
