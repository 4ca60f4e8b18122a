package dev.varve.internal.lookup;

import dev.varve.model.RefusedException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A way to find the version that covers each fact. */
interface Search {

  /** Each row of the probe once, in its own session, with {@link Intervals#ID} or a null there. */
  Dataset<Row> apply(Probe probe);

  /** Refuses versions that overlap, given the surrogate keys of some. */
  static void requireNoOverlaps(List<Long> ids, String table) {
    if (!ids.isEmpty()) {
      throw new RefusedException(
          "%s has versions that overlap, so a fact could match two. Their surrogate keys include %s. `audit` lists them, and `adopt --repair` mends them."
              .formatted(table, ids.stream().limit(10).toList()));
    }
  }
}
