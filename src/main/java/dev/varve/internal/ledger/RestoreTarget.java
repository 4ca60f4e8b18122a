package dev.varve.internal.ledger;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;

import dev.varve.internal.table.Commit;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Layout;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/** Works out which version a RESTORE went back to. */
final class RestoreTarget {

  private RestoreTarget() {}

  static long target(DeltaStore table, Commit restore, List<LedgerEntry> entries) {
    String version = restore.parameters().get("version");
    if (version != null) {
      return Long.parseLong(version);
    }
    // A RESTORE to a time logs it without its zone. The rows show the last load that wrote any, and
    // the time only has to settle which of the quiet loads after that one stand.
    long lastWriter = lastWriter(table.read(restore.version()));
    long reached = entries.get(0).deltaVersion();
    for (LedgerEntry entry : entries) {
      reached = entry.loadId() == lastWriter ? entry.deltaVersion() : reached;
    }
    Instant time = Timestamp.valueOf(restore.parameters().get("timestamp")).toInstant();
    for (LedgerEntry entry : entries) {
      if (entry.deltaVersion() > reached) {
        if (entry.committedAt().isAfter(time) || !isQuiet(entry)) {
          break;
        }
        reached = entry.deltaVersion();
      }
    }
    return reached;
  }

  private static long lastWriter(Dataset<Row> rows) {
    return ColumnNames.find(rows.schema(), Layout.LOAD_ID).isEmpty()
        ? 1
        : rows.agg(coalesce(max(Layout.LOAD_ID), lit(1L))).as(Encoders.LONG()).first();
  }

  private static boolean isQuiet(LedgerEntry entry) {
    return entry.work() != null && entry.work().counts().quiet();
  }
}
