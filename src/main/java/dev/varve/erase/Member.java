package dev.varve.erase;

import static dev.varve.job.Names.column;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.job.Job;
import dev.varve.job.Names;
import dev.varve.ledger.KeyText;
import dev.varve.ledger.RejectsTable;
import dev.varve.ledger.State;
import dev.varve.model.Events;
import dev.varve.model.InvalidJobException;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import dev.varve.model.Rejects;
import dev.varve.table.DeltaStore;
import dev.varve.table.Dimension;
import dev.varve.table.Listing;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The member to erase, and where it is stored.
 *
 * @param typed the key's values as they were given
 * @param key one row with the column {@link Events#KEY}
 * @param inTable true in the member's rows of the dimension
 */
record Member(
    State state, Map<String, String> typed, Dataset<Row> key, Column inTable, long versions) {

  /** A shorter value, such as an initial or a code, says nothing of whose row it is in. */
  private static final int SHORTEST_TELLING_VALUE = 3;

  /** With more values than this to look for, every row without a key is blanked instead. */
  private static final int MOST_VALUES = 10_000;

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
    return new Member(state, typed, key, inTable, versions.count());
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

  /**
   * True in the rejects that have this member's key, and in those whose key could not be read but
   * whose text holds that key or one of the member's values in the given columns. A ragged row can
   * be filed under a wrong key, so one that holds both counts whatever its key.
   */
  Column inRejects(List<String> columns) {
    StructType type = state.shape().key();
    Column stored = col(Rejects.KEY);
    Column same = KeyText.parse(stored, type).equalTo(KeyText.parse(lit(keyText()), type));
    Column namesKey =
        typed.values().stream()
            .filter(value -> !value.isEmpty())
            .map(value -> mentions(List.of(value)))
            .reduce(lit(true), Column::and);
    List<String> values = values(columns);
    Column namesValue =
        values.isEmpty() ? lit(false) : values.size() > MOST_VALUES ? lit(true) : mentions(values);
    return col(Rejects.REASON)
        .notEqual(Rejects.ERASED)
        .and(
            when(stored.isNull(), namesKey.or(namesValue))
                .otherwise(same.or(namesKey.and(namesValue))));
  }

  long countRejects(Column condition) {
    DeltaStore rejects = RejectsTable.of(state.table()).store();
    return rejects.exists() ? rejects.read().where(condition).count() : 0;
  }

  private String keyText() {
    return key.select(KeyText.of(col(Events.KEY))).first().getString(0);
  }

  private List<String> values(List<String> columns) {
    if (columns.isEmpty() || !RejectsTable.of(state.table()).store().exists()) {
      return List.of();
    }
    Column[] texts = columns.stream().map(it -> column(it).cast(StringType)).toArray(Column[]::new);
    return state
        .requireDimension()
        .rows()
        .where(inTable)
        .select(explode(array(texts)).as("value"))
        .where(length(col("value")).geq(SHORTEST_TELLING_VALUE))
        .distinct()
        .as(Encoders.STRING())
        .takeAsList(MOST_VALUES + 1);
  }

  /** True where a reject's text holds one of the values as a word of its own. */
  private static Column mentions(List<String> values) {
    String any = values.stream().map(Pattern::quote).collect(Collectors.joining("|"));
    return col(Rejects.ROW).rlike("(?iu)(?<![\\p{L}\\p{N}])(?:" + any + ")(?![\\p{L}\\p{N}])");
  }
}
