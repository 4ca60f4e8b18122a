package dev.varve.internal.revisions;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.get;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.PastRows;
import dev.varve.internal.ledger.RevisionStep;
import dev.varve.internal.ledger.RevisionsTable;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.MergeTargetFilter;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;

/** Appends a step to the revisions, with its rows and the times since which they were believed. */
record StepWriter(Job job, DimensionState state, RevisionsTable table) {
  private static final String ID = "_varve_id";
  private static final String BACK_SINCE = "_varve_back_since";

  /** A step that has replaced nothing. */
  void append(RevisionStep step) {
    table.append(step, Optional.empty(), 1);
  }

  void append(RevisionStep step, ChangeSet changes) {
    PastRows present = new TableVersions(state).present();
    try (LoadCache cache = new LoadCache(state.table().spark())) {
      Dataset<Row> replaced =
          changes
              .fetched()
              .filter(any -> changes.updates() + changes.removes() > 0)
              .map(rows -> rows.where(MergeTargetFilter.test(changes, id(rows), cache)))
              .orElseGet(() -> present.rows().limit(0));
      Dataset<Row> inserted =
          changes
              .rows()
              .where(col(ChangeSet.ACTION).equalTo(ChangeSet.INSERT))
              .select(VersionColumns.ID);
      append(step, present.with(replaced), inserted, changes.tasks());
    }
  }

  /** The added rows have one column, of the surrogate keys that are new in the later state. */
  void append(RevisionStep step, PastRows replaced, Dataset<Row> added, int files) {
    Dataset<Row> rows = replaced.rows();
    Column id = id(rows);
    Column knownFrom = whenWritten(rows.schema());
    if (step.irregular()) {
      rows = rows.join(broughtBack(), id.equalTo(col(ID)), "left");
      knownFrom = greatest(knownFrom, col(BACK_SINCE));
    }
    Dataset<Row> absent =
        added.toDF(ID).where(not(coalesce(col(ID).gt(step.highestKey()), lit(false))));
    table.append(
        step,
        Optional.of(new RevisionsTable.StepRows(replaced.with(rows), id, knownFrom, absent)),
        files);
  }

  /** When the load that a row names was committed. */
  private Column whenWritten(StructType schema) {
    Column[] times = new Column[Math.toIntExact(state.ledger().nextLoadId())];
    Arrays.fill(times, lit(null).cast(TimestampType));
    state.history().entries().stream()
        .filter(it -> it.work() != null)
        .forEach(it -> times[(int) it.loadId()] = lit(it.committedAt()));
    return ColumnNames.find(schema, Layout.LOAD_ID).isPresent()
        ? get(array(times), col(Layout.LOAD_ID).cast(IntegerType))
        : times[0];
  }

  /** By surrogate key, when an undo or another writer last changed its row. No load id tells. */
  private Dataset<Row> broughtBack() {
    return table
        .store()
        .read()
        .where(col(RevisionsTable.REPLACED_BY).isNull())
        .groupBy(col(RevisionsTable.ID).as(ID))
        .agg(max(RevisionsTable.KNOWN_TO).as(BACK_SINCE));
  }

  private Column id(Dataset<Row> rows) {
    return new LayoutCodec(job, rows.schema()).id();
  }
}
