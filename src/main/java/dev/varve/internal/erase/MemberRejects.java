package dev.varve.internal.erase;

import static dev.varve.internal.erase.ListedMembers.MEMBER;
import static dev.varve.internal.erase.ListedMembers.TYPED;
import static dev.varve.internal.erase.RestoredRejects.STRAY_KEY;
import static dev.varve.internal.erase.ValueSpellings.TEXT;
import static org.apache.spark.sql.functions.array_contains;
import static org.apache.spark.sql.functions.array_remove;
import static org.apache.spark.sql.functions.array_union;
import static org.apache.spark.sql.functions.arrays_overlap;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.forall;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min_by;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.size;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.KeyText;
import dev.varve.internal.ledger.RejectsTable;
import dev.varve.internal.schema.RejectColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.table.DeltaSettings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;

/** The rejects that show a listed member's values in the given columns. */
record MemberRejects(
    DimensionState state, ListedMembers listed, List<String> columns, LoadCache cache) {
  private static final String ID = "_varve_id";
  private static final String TERM = "_varve_term";
  private static final String PART = "_varve_part";

  // Arrays of the terms that a reject mentions.
  private static final String IN_ROW = "_varve_in_row";
  private static final String IN_ROW_OR_REASON = "_varve_in_row_or_reason";
  private static final String IN_KEY = "_varve_in_key";

  /**
   * Finds the rejects that have a member's key, and those whose key could not be read but whose
   * text holds such a key or one of the values. A ragged row can be filed under a wrong key, so one
   * that holds a member's key and one of its values counts whatever its key.
   *
   * @return them, if there are any, with the column {@link RestoredRejects#STRAY_KEY}
   */
  Optional<Dataset<Row>> find() {
    try (ScopedConf unused =
        DeltaSettings.forRows(state.table().spark(), state.history().lastKnownRows())) {
      return RejectsTable.of(state.table())
          .legible()
          .map(
              all -> {
                Column own = listed.has(key());
                Dataset<Row> theirs = all.where(own).withColumn(STRAY_KEY, lit(false));
                Dataset<Row> others = all.where(not(own));
                return cache.freeze(
                    others.isEmpty() ? theirs : theirs.unionByName(misfiled(others)));
              })
          .filter(it -> !it.isEmpty());
    }
  }

  /** The events come first, since only the rejects tell a second run of the stray keys. */
  static void blank(DimensionState state, Dataset<Row> found) {
    EventsTable.of(state.table()).forget(found.where(col(STRAY_KEY)).select(RejectColumns.KEY));
    RejectsTable.of(state.table()).blank(found, col(STRAY_KEY));
  }

  private Column key() {
    return KeyText.parse(col(RejectColumns.KEY), state.shape().key());
  }

  private Dataset<Row> misfiled(Dataset<Row> rejects) {
    Dataset<Row> theirs = state.requireDimension().rows().where(listed.inTable());
    Dataset<Row> texts =
        cache.cache(
            ValueSpellings.of(theirs.withColumn(MEMBER, listed.member(listed.storedKey())), columns)
                .select(MEMBER, TEXT)
                .distinct());
    Dataset<Row> values = texts.withColumn(TERM, explode(Mentions.terms(col(TEXT))));
    Dataset<Row> sought = texts.select(TEXT).union(listed.names().select(explode(col(TYPED))));
    Dataset<Row> suspects = suspects(rejects, new Mentions(sought, cache));

    Column keyless = col(RejectColumns.KEY).isNull();
    Dataset<Row> namesKey = namingKeys(suspects);
    Dataset<Row> namesValue =
        byTerm(suspects.where(keyless), IN_ROW_OR_REASON).join(values, TERM, "left_semi");
    Dataset<Row> namesBoth =
        namesKey.join(values, MEMBER).where(array_contains(col(IN_ROW_OR_REASON), col(TERM)));
    Dataset<Row> verdicts =
        Stream.of(namesKey.where(keyless), namesValue, namesBoth)
            .map(it -> it.select(col(ID), lit(false).as(STRAY_KEY)))
            .reduce(strays(suspects, values).withColumn(STRAY_KEY, lit(true)), Dataset::union)
            .groupBy(ID)
            .agg(max(STRAY_KEY).as(STRAY_KEY));
    return suspects.join(verdicts, ID).drop(ID, IN_ROW, IN_ROW_OR_REASON, IN_KEY);
  }

  /** The rejects that mention anything, each with an {@link #ID}. */
  private Dataset<Row> suspects(Dataset<Row> rejects, Mentions mentions) {
    // A reason starts with a file and a line, whose numbers are no one's values.
    Column reason = regexp_replace(col(RejectColumns.REASON), "^.*?: ", "");
    Column[] inKey =
        Stream.of(state.shape().key().fieldNames())
            .map(it -> mentions.in(key().getField(it).cast(StringType)))
            .toArray(Column[]::new);
    return cache.freeze(
        rejects
            .withColumn(IN_ROW, mentions.in(col(RejectColumns.ROW)))
            .withColumn(IN_ROW_OR_REASON, array_union(col(IN_ROW), mentions.in(reason)))
            .withColumn(IN_KEY, concat(inKey))
            .withColumn(ID, monotonically_increasing_id())
            .where(size(concat(col(IN_ROW_OR_REASON), col(IN_KEY))).gt(0)));
  }

  private static Dataset<Row> byTerm(Dataset<Row> suspects, String terms) {
    return suspects.withColumn(TERM, explode(col(terms)));
  }

  /**
   * Each suspect with each member of whose key it holds all parts. The join is on a key's rarest
   * part, since one such as a region would pair most suspects with most members.
   */
  private Dataset<Row> namingKeys(Dataset<Row> suspects) {
    Dataset<Row> names =
        listed
            .names()
            .withColumn(PART, explode(array_remove(col(TYPED), "")))
            .withColumn("sharers", count("*").over(Window.partitionBy(PART)))
            .groupBy(MEMBER, TYPED)
            .agg(min_by(col(PART), col("sharers")).as(PART))
            .withColumn(TERM, explode(Mentions.terms(col(PART))));
    return byTerm(suspects, IN_ROW)
        .join(names, TERM)
        .where(
            forall(
                array_remove(col(TYPED), ""),
                part -> arrays_overlap(Mentions.terms(part), col(IN_ROW))))
        .drop(TERM);
  }

  /**
   * The ids of the suspects whose key is no one's, but a value that only listed members have. A row
   * that lacks a field is filed under the value of the next. It names no listed key, so a value
   * that others share does not make it theirs.
   */
  private Dataset<Row> strays(Dataset<Row> suspects, Dataset<Row> values) {
    Dataset<Row> strays =
        cache.cache(
            byTerm(suspects, IN_KEY)
                .join(values, TERM)
                .select(ID, RejectColumns.KEY, TEXT)
                .distinct());
    Dataset<Row> table = state.requireDimension().rows();
    if (!strays.isEmpty()) {
      Dataset<Row> stored = table.select(listed.storedKey().as(MEMBER));
      Dataset<Row> members =
          EventsTable.of(state.table())
              .members(state.shape().key())
              .map(stored::union)
              .orElse(stored);
      strays = cache.cache(strays.join(members, key().equalTo(col(MEMBER)), "left_anti"));
    }
    if (!strays.isEmpty()) {
      Dataset<Row> shared =
          ValueSpellings.of(table.where(not(listed.inTable().eqNullSafe(true))), columns)
              .select(TEXT)
              .join(broadcast(strays.select(TEXT).distinct()), TEXT, "left_semi")
              .distinct();
      strays = strays.join(shared, TEXT, "left_anti");
    }
    return strays.select(ID);
  }
}
