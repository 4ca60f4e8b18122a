package dev.varve.erase;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.struct;

import dev.varve.job.Job;
import dev.varve.job.Names;
import dev.varve.ledger.KeyText;
import dev.varve.ledger.RejectsTable;
import dev.varve.ledger.State;
import dev.varve.model.Events;
import dev.varve.model.InvalidJobException;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import dev.varve.table.Dimension;
import dev.varve.table.Listing;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The member to erase, and where it is stored.
 *
 * @param typed the key's values as they were given
 * @param key one row with the column {@link Events#KEY}
 * @param inTable true in the member's rows of the dimension
 */
record Member(Map<String, String> typed, Dataset<Row> key, Column inTable, long versions) {

  static Member find(State state, Map<String, String> typed) {
    Dimension dimension = state.requireDimension();
    Job job = dimension.job();
    StructType type = state.shape().key();
    Column hasKey = Listing.hasKey(job, type, typed);
    requireWholeKey(job, typed);

    Column inTable = hasKey.and(dimension.codec().isMember());
    Dataset<Row> versions =
        dimension
            .rows()
            .where(inTable)
            .select(job.key().stream().map(Names::column).toArray(Column[]::new));
    Dataset<Row> sightings =
        RejectsTable.of(state.table())
            .keys(type)
            .map(rejected -> versions.union(rejected.where(hasKey)))
            .orElse(versions);
    List<Row> keys = sightings.distinct().takeAsList(2);
    if (keys.isEmpty() && mayHaveLeftNoRow(state)) {
      keys = Listing.keyRow(state.table().spark(), type, typed).where(hasKey).collectAsList();
    }
    if (keys.size() != 1) {
      throw new RefusedException(
          (keys.isEmpty()
                  ? "%s has no member %s, so nothing was erased. Check the key with `show`."
                  : "%s has several members like %s, with a null and with empty text. Nothing was erased.")
              .formatted(job.name(), typed));
    }
    Dataset<Row> key =
        state.table().spark().createDataFrame(keys, type).select(struct("*").as(Events.KEY));
    return new Member(typed, key, inTable, versions.count());
  }

  /** Its values can then still come back, by an undo or from a file that is pending again. */
  private static boolean mayHaveLeftNoRow(State state) {
    return state.requireDimension().job().deletes() == Job.Deletes.REMOVE
        || state.ledger().entries().stream().anyMatch(it -> it.action() == PastLoad.Action.UNDO);
  }

  private static void requireWholeKey(Job job, Map<String, String> typed) {
    for (String name : job.key()) {
      if (typed.keySet().stream().noneMatch(name::equalsIgnoreCase)) {
        throw new InvalidJobException(
            "Erasing takes the whole key of one member, but %s is missing. The key is: %s."
                .formatted(name, String.join(", ", job.key())));
      }
    }
  }

  String keyText() {
    return key.select(KeyText.of(col(Events.KEY))).first().getString(0);
  }
}
