package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.EventColumns.Kind;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.VersionColumns;
import java.time.Instant;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Under {@code deletes: ignore}, keeps the members that are known to be missing from snapshots out
 * of a comparison. One that is still missing is then on neither side, and so is not flagged. One
 * that is back looks new, and so is.
 */
public final class MissingMembers {
  private static final String LAST = "last_mark";

  private MissingMembers() {}

  /** The table as it is to be compared with snapshots, of which the oldest has this as-of. */
  public static StoredDimension leftOut(StoredDimension stored, Instant asOf) {
    return stored
        .eventsSince()
        .apply(FirstSeen.EARLIEST)
        .map(events -> stored.withVersions(all -> without(all, lastMarks(events), asOf)))
        .orElse(stored);
  }

  private static Dataset<Row> lastMarks(Dataset<Row> events) {
    return events
        .where(col(EventColumns.KIND).isin(Kind.MISSING.name(), Kind.FOUND.name()))
        .groupBy(EventColumns.KEY)
        .agg(max(struct(EventColumns.AT, EventColumns.LOAD_ID, EventColumns.KIND)).as(LAST));
  }

  /** A member with a mark after the as-of loses its hash, so that it is planned in any case. */
  private static Dataset<Row> without(Dataset<Row> versions, Dataset<Row> marks, Instant asOf) {
    Column later = col(LAST).getField(EventColumns.AT).gt(asOf).eqNullSafe(true);
    Column missing = col(LAST).getField(EventColumns.KIND).eqNullSafe(Kind.MISSING.name());
    return versions
        .join(marks, VersionColumns.KEY, "left")
        .where(later.or(not(missing)))
        .withColumn(VersionColumns.HASH, when(not(later), col(VersionColumns.HASH)))
        .drop(LAST);
  }
}
