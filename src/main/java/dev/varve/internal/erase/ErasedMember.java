package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.KeyText;
import dev.varve.internal.ledger.RejectsTable;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.source.shape.TextKeys;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.VersionListing;
import dev.varve.job.Job;
import dev.varve.model.InvalidJobException;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The member to erase, and where it is stored.
 *
 * @param typed the key's values as they were given
 * @param key one row with the column {@link EventColumns#KEY}
 * @param inTable true in the member's rows of the dimension
 */
record ErasedMember(Map<String, String> typed, Dataset<Row> key, Column inTable, long versions) {

  /** Accents may be typed joined to their letters or apart, whichever way the table has them. */
  static ErasedMember find(DimensionState state, Map<String, String> typed) {
    Job job = state.requireDimension().job();
    StructType type = state.shape().key();
    Column hasKey = VersionListing.hasKey(job, type, typed);
    requireWholeKey(job, typed);
    Optional<ErasedMember> stored =
        Stream.of(typed, normalised(typed, Form.NFC), normalised(typed, Form.NFD))
            .distinct()
            .flatMap(spelling -> stored(state, spelling).stream())
            .findFirst();
    if (stored.isPresent()) {
      return stored.get();
    }
    Dataset<Row> key =
        VersionListing.keyRow(state.table().spark(), type, typed)
            .where(hasKey)
            .select(TextKeys.composed(struct("*"), type).as(EventColumns.KEY));
    if (!mayHaveLeftNoRow(state) || key.isEmpty()) {
      throw new RefusedException(
          "%s has no member %s, so nothing was erased. Check the key with `show`."
              .formatted(job.name(), typed));
    }
    return new ErasedMember(typed, key, lit(false), 0);
  }

  private static Map<String, String> normalised(Map<String, String> typed, Form form) {
    Map<String, String> result = new LinkedHashMap<>(typed);
    result.replaceAll((name, value) -> Normalizer.normalize(value, form));
    return result;
  }

  private static Optional<ErasedMember> stored(DimensionState state, Map<String, String> typed) {
    Dimension dimension = state.requireDimension();
    Job job = dimension.job();
    StructType type = state.shape().key();
    Column hasKey = VersionListing.hasKey(job, type, typed);
    Column inTable = hasKey.and(dimension.codec().isMember());
    Dataset<Row> versions = dimension.rows().where(inTable).select(dimension.keyColumns());
    Dataset<Row> sightings =
        RejectsTable.of(state.table())
            .keys(type)
            .map(rejected -> versions.union(rejected.where(hasKey)))
            .orElse(versions);
    if (state.history().coverage().held() != null) { // All its ranges may be yet to come.
      Optional<Dataset<Row>> known = EventsTable.of(state.table()).members(type);
      sightings =
          known
              .map(it -> it.select(EventColumns.KEY + ".*").where(hasKey))
              .map(sightings::union)
              .orElse(sightings);
    }
    List<Row> keys = sightings.distinct().takeAsList(2);
    if (keys.isEmpty()) {
      return Optional.empty();
    }
    if (keys.size() > 1) {
      throw new RefusedException(
          "%s has several members like %s, with a null and with empty text. Nothing was erased."
              .formatted(job.name(), typed));
    }
    Dataset<Row> key =
        state.table().spark().createDataFrame(keys, type).select(struct("*").as(EventColumns.KEY));
    return Optional.of(new ErasedMember(typed, key, inTable, versions.count()));
  }

  /** Its values can then still come back, by an undo or from a file that is pending again. */
  private static boolean mayHaveLeftNoRow(DimensionState state) {
    return state.requireDimension().job().deletes() == Job.Deletes.REMOVE
        || state.history().entries().stream().anyMatch(it -> it.action() == PastLoad.Action.UNDO);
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
    return key.select(KeyText.of(col(EventColumns.KEY))).as(Encoders.STRING()).first();
  }
}
