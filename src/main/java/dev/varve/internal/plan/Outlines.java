package dev.varve.internal.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.varve.internal.plan.member.PlanContext;
import dev.varve.internal.plan.member.PlannerInput;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.Structs;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.ScopedConf;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/**
 * Reads the versions that ended before a load's reach without the values that belong to them alone.
 * Such an outline still numbers the later versions and shows an overlap, for a fraction of the
 * cost.
 */
record Outlines(PlanContext context, StoredDimension stored, Instant reach) {

  /** With fewer closed versions for each current one, a second scan costs more than it saves. */
  private static final double FEWEST_CLOSED = 0.25;

  /** Planning that scan takes as long as reading this many times {@link ScopedConf#FEW_ROWS}. */
  private static final long COST_OF_SCAN = 50;

  /** Takes all versions of some members, and marks those that it has reduced to outlines. */
  Dataset<Row> among(Dataset<Row> versions) {
    if (!suffice() || !pay(versions)) {
      return none(versions);
    }
    Column recent = stored.endsFrom().apply(context.rules().grain().tick(reach));
    Map<String, Column> outline =
        Map.of(
            VersionColumns.VALUES, values(),
            VersionColumns.ROW,
                lit(null).cast(versions.schema().apply(VersionColumns.ROW).dataType()));
    return none(versions.where(recent))
        .union(
            versions
                .where(not(recent))
                .withColumns(outline)
                .withColumn(PlannerInput.OUTLINE, lit(true)));
  }

  static Dataset<Row> none(Dataset<Row> versions) {
    return versions.withColumn(PlannerInput.OUTLINE, lit(false));
  }

  /** An adopted table's spelling of a text may come from any version. */
  private boolean suffice() {
    return reach.isAfter(FirstSeen.EARLIEST)
        && context.rules().allowsOutlines()
        && !(context.adopted() && context.extracts().stream().anyMatch(Extract::tidied));
  }

  /** A load that must write an outline is planned again, as most are where changes reach back. */
  private boolean pay(Dataset<Row> versions) {
    TableTotals totals = stored.totals();
    long closed = totals.rows() - totals.current();
    return !context.rules().rewritesPast()
        && closed > FEWEST_CLOSED * totals.current()
        && !ScopedConf.areFew(versions.sparkSession(), closed / COST_OF_SCAN);
  }

  private Column values() {
    return Structs.of(
        IntStream.range(0, context.rules().roles().size())
            .mapToObj(this::cell)
            .toArray(Column[]::new));
  }

  private Column cell(int column) {
    StructField field = context.shape().attributes().fields()[column];
    return context.rules().isInOutline(column)
        ? col(VersionColumns.VALUES).getField(field.name()).as(field.name())
        : FirstVersions.nullOf(field);
  }
}
