package dev.varve.internal.adopt;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.ledger.Attempt;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.InPlaceUpdate;
import dev.varve.job.Layout;
import dev.varve.model.RefusedException;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;

/**
 * The one commit to the table: in place, unless it gains columns.
 *
 * @param stored the table as it must still be
 * @param adopted the table as it is going to be
 * @param repair what makes the difference, if any row is mended
 */
record AdoptionWrite(
    DeltaStore table, Dimension stored, Dimension adopted, Optional<Repair> repair) {

  void commit(Attempt attempt) {
    InPlaceUpdate update = new InPlaceUpdate(table, stored);
    // A copy of another dimension brings the ids of its loads, which would pass for this one's.
    boolean hasIds = stored.has(Layout.LOAD_ID);
    Column foreign = hasIds ? col(Layout.LOAD_ID).geq(attempt.loadId()) : lit(false);
    Map<String, Column> values =
        hasIds ? Map.of(Layout.LOAD_ID, when(not(foreign), col(Layout.LOAD_ID))) : Map.of();
    try {
      if (adopted.rows().columns().length > stored.rows().columns().length) {
        update.overwrite(adopted.rows().withColumns(values), attempt.tag());
      } else if (repair.isPresent()) {
        update.commit(repair.get().changes(foreign, values), attempt.tag());
      } else {
        update.commit(foreign, values, attempt.tag());
      }
    } catch (Exception e) { // Scala throws checked exceptions without declaring them
      if (e instanceof AnalysisException refusal && stored.has(surrogateKey())) {
        throw cannotInsert(refusal);
      }
      throw e;
    }
  }

  private RefusedException cannotInsert(AnalysisException refusal) {
    return new RefusedException(
        """
        Delta would not let Varve insert versions into %s: %s
        If %s is GENERATED ALWAYS, copy the rows into a table where it is not, and adopt that."""
            .formatted(table.name(), refusal.getSimpleMessage(), surrogateKey()),
        refusal);
  }

  private String surrogateKey() {
    return stored.job().layout().surrogateKey();
  }
}
