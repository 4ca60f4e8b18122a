package dev.varve.internal.audit;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.history.Rules;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.UsualName;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** The layout's columns for a plain table, each of whose rows becomes its member's only version. */
public final class NewDates {

  private NewDates() {}

  /** Whether the table has none of the columns that describe a version. */
  public static boolean areLackedBy(Dimension dimension) {
    Layout layout = dimension.job().layout();
    return layout.columns().stream()
        .filter(name -> !name.equals(layout.surrogateKey()) && !name.equals(layout.loadedAt()))
        .noneMatch(dimension::has);
  }

  /** Nothing tells when a row began, so it starts as a placeholder does, and matches any fact. */
  public static Dimension addedTo(Dimension dimension) {
    Job job = dimension.job();
    Layout layout = job.layout();
    LayoutCodec codec = dimension.codec();
    Column start = codec.time(lit(Rules.of(job, List.of()).placeholderStart()));
    Dataset<Row> rows =
        dimension
            .rows()
            .withColumn(layout.validFrom(), start)
            .withColumn(layout.validTo(), codec.openEnd());
    Layout.Flag flag = layout.currentFlag();
    if (flag != null) {
      rows = rows.withColumn(flag.name(), lit(flag.value(true)));
    }
    if (layout.version() != null) {
      // A bare literal would make the column NOT NULL, and a withdrawn row has no number.
      rows = rows.withColumn(layout.version(), when(start.isNotNull(), 1));
    }
    if (layout.operation() != null) {
      rows = rows.withColumn(layout.operation(), lit("insert"));
    }
    if (layout.loadedAt() != null && !dimension.has(layout.loadedAt())) {
      rows = rows.withColumn(layout.loadedAt(), lit(null).cast(DataTypes.TimestampType));
    }
    return new Dimension(job, dimension.version(), rows);
  }

  /** Dates added beside those that the table has would reopen its closed versions. */
  public static void refuseOverlookedDates(Dimension dimension) {
    for (StructField time : unexplainedTimes(dimension)) {
      if (UsualName.TO.begins(time) && dimension.job().role(time.name()).versioned()) {
        throw overlooked(dimension.job(), time, "looks like the end of a version");
      }
    }
  }

  /** Rows of a member that differ in a date may be its versions, which a repair would withdraw. */
  public static void refuseOverlookedVersions(Dimension dimension) {
    Dataset<Row> rows = dimension.rows().where(not(dimension.codec().reserved()));
    for (StructField time : unexplainedTimes(dimension)) {
      Column value = struct(ColumnNames.column(time.name())); // A null counts as a value.
      Dataset<Row> members =
          rows.groupBy(struct(dimension.keyColumns()))
              .agg(min(value).notEqual(max(value)).as("differs"));
      if (!members.where(col("differs")).isEmpty()) {
        throw overlooked(
            dimension.job(),
            time,
            "differs in rows that share a key, and may be the start or end of a version");
      }
    }
  }

  /** The dates and timestamps that the job does not name. */
  private static List<StructField> unexplainedTimes(Dimension dimension) {
    return Stream.of(dimension.rows().schema().fields())
        .filter(it -> LayoutCodec.TIMES.contains(it.dataType()))
        .filter(it -> !dimension.job().columns().containsKey(it.name()))
        .filter(it -> !dimension.keyAndLayout().contains(it.name()))
        .toList();
  }

  private static RefusedException overlooked(Job job, StructField time, String sign) {
    return new RefusedException(
        """
        %s has no column %s or %s, but %s %s. If it is, give the table's own names in `layout`. \
        If not, give it a role, as in `columns: {%4$s: %s}`."""
            .formatted(
                job.target().name(),
                job.layout().validFrom(),
                job.layout().validTo(),
                time.name(),
                sign,
                job.role(time.name()).versioned() ? 2 : 1));
  }
}
