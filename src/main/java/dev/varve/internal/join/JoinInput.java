package dev.varve.internal.join;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.VersionWindow;
import dev.varve.job.Job;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * One input of a join at one version, and what the join takes from it.
 *
 * @param by the base's columns that name its members; for the base itself, the key
 * @param key its key columns, in the order of those
 * @param columns by their names in the join, the columns that it gives
 */
record JoinInput(DimensionState state, MatchKey by, MatchKey key, Map<String, String> columns) {
  /** The member, as {@link MatchKey#value} gives it. */
  static final String KEY = "_varve_key";

  /** Long: a tick of the joined table, as is the exclusive {@link #END}. */
  static final String START = "_varve_start";

  static final String END = "_varve_end";

  /** Boolean: false in a delete marker, a placeholder and a withdrawn row. */
  static final String PRESENT = "_varve_present";

  private static final String INHERITED = "_varve_inherited";
  private static final String YIELDS = "_varve_yields";

  private static final LocalDateTime NEVER = LocalDateTime.of(TimelineRules.OPEN_YEAR, 1, 1, 0, 0);

  Dimension dimension() {
    return state.requireDimension();
  }

  Job job() {
    return dimension().job();
  }

  /** The stored rows of the members whose key's hash passes a test, which runs within the scan. */
  Dataset<Row> stored(UnaryOperator<Column> wanted) {
    return dimension().rows().where(dimension().codec().isMember().and(wanted.apply(key.hash())));
  }

  /** The same with the columns that it gives, and those named here. */
  Dataset<Row> rows(UnaryOperator<Column> wanted, Job joined) {
    LayoutCodec codec = dimension().codec();
    List<Column> parts = new ArrayList<>();
    columns.forEach((name, own) -> parts.add(column(own).as(name)));
    Collections.addAll(
        parts,
        key.value().as(KEY),
        codec.start().as(START),
        codec.end().as(END),
        Validity.showsMember(codec.deleted(), codec.inferred()).as(PRESENT),
        codec.inherited().as(INHERITED),
        codec.reserved().or(key.isRespelled()).as(YIELDS));
    Dataset<Row> rows = stored(wanted).select(parts.toArray(Column[]::new));
    if (state.history().hasForeignPast()) {
      rows = window().asMeant(rows, Grain.of(job()), INHERITED, YIELDS, END);
    }
    return rows.drop(INHERITED, YIELDS)
        .withColumns(Map.of(START, tick(col(START), joined), END, tick(col(END), joined)))
        .withColumn(PRESENT, col(PRESENT).and(validity().isLive()).eqNullSafe(true));
  }

  static Validity validity() {
    return new Validity(col(START), col(END));
  }

  static VersionWindow window() {
    return new VersionWindow(List.of(col(KEY)), col(START), col(END));
  }

  private Column tick(Column own, Job joined) {
    Column time = dimension().codec().time(own);
    return when(own.geq(Grain.of(job()).tick(NEVER)), VersionColumns.OPEN)
        .otherwise(Grain.of(joined).tick(time));
  }
}
