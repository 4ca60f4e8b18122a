package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.KeyText;
import dev.varve.internal.ledger.RejectsTable;
import dev.varve.internal.schema.RejectColumns;
import dev.varve.internal.source.shape.TextKeys;
import dev.varve.internal.table.Dimension;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The rejects that show a member's values.
 *
 * @param strayKeys the keys, as text, that are a value of this member alone, and no one's key. A
 *     row that lacks a field is filed under the value of the next.
 */
record MemberRejects(DimensionState state, Dataset<Row> rejects, List<String> strayKeys) {

  /**
   * Finds the rejects that have the member's key, and those whose key could not be read but whose
   * text holds that key or one of its values in the given columns. A ragged row can be filed under
   * a wrong key, so one that holds both counts whatever its key.
   */
  static MemberRejects among(
      Dataset<Row> rejects, DimensionState state, ErasedMember member, List<String> columns) {
    StructType type = state.shape().key();
    Column stored = col(RejectColumns.KEY);
    Column same = composed(stored, type).equalTo(composed(lit(member.keyText()), type));
    Column namesKey =
        member.typed().values().stream()
            .filter(value -> !value.isEmpty())
            .map(value -> Mentions.in(col(RejectColumns.ROW), List.of(value)))
            .reduce(lit(true), Column::and);

    Optional<List<String>> values =
        ValueSpellings.of(state.requireDimension().rows().where(member.inTable()), columns);
    // A reason starts with a file and a line, whose numbers are no one's values.
    Column reason = regexp_replace(col(RejectColumns.REASON), "^.*?: ", "");
    Column namesValue =
        values
            .map(them -> Mentions.in(col(RejectColumns.ROW), them).or(Mentions.in(reason, them)))
            .orElse(lit(true));
    Dataset<Row> misfiled = rejects.where(not(same));
    List<String> strayKeys = strayKeys(state, misfiled, values.orElse(List.of()));
    if (!strayKeys.isEmpty()) {
      // Such a row names no key of this member, so a value that others share does not make it
      // theirs.
      Dataset<Row> others =
          state.requireDimension().rows().where(not(member.inTable().eqNullSafe(true)));
      strayKeys =
          strayKeys(
              state, misfiled, ValueSpellings.absentFrom(others, columns, values.orElseThrow()));
    }

    Column shows =
        when(stored.isNull(), namesKey.or(namesValue))
            .otherwise(same.or(namesKey.and(namesValue)).or(stored.isInCollection(strayKeys)));
    return new MemberRejects(state, rejects.where(shows), strayKeys);
  }

  private static Column composed(Column keyText, StructType type) {
    return TextKeys.composed(KeyText.parse(keyText, type), type);
  }

  private static List<String> strayKeys(
      DimensionState state, Dataset<Row> rejects, List<String> values) {
    StructType type = state.shape().key();
    Column key = KeyText.parse(col(RejectColumns.KEY), type);
    Column holdsValue =
        Arrays.stream(type.fieldNames())
            .map(it -> Mentions.in(key.getField(it).cast("string"), values))
            .reduce(lit(false), Column::or);
    Dimension dimension = state.requireDimension();
    Dataset<Row> stored = dimension.rows().select(struct(dimension.keyColumns()).as("member"));
    Dataset<Row> members =
        EventsTable.of(state.table()).members(type).map(stored::union).orElse(stored);
    return rejects
        .where(holdsValue)
        .join(members, key.equalTo(col("member")), "left_anti")
        .select(RejectColumns.KEY)
        .distinct()
        .as(Encoders.STRING())
        .collectAsList();
  }

  /** The events come first, since only the rejects tell a second run of the stray keys. */
  void blank() {
    EventsTable.of(state.table()).forget(strayKeys);
    RejectsTable.of(state.table()).blank(rejects, col(RejectColumns.KEY).isInCollection(strayKeys));
  }
}
