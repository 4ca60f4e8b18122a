package dev.varve.internal.adopt;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.history.Rules;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** The layout's columns for a plain table, each of whose rows becomes its member's only version. */
public final class NewDates {

  private static final Pattern END_NAME =
      Pattern.compile("(?i).*(_to|validto|end|until|thru|through|expir).*");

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
    Job job = dimension.job();
    for (StructField field : dimension.rows().schema().fields()) {
      String name = field.name();
      if (LayoutCodec.TIMES.contains(field.dataType())
          && END_NAME.matcher(name).matches()
          && job.role(name).versioned()
          && !job.columns().containsKey(name)
          && !dimension.keyAndLayout().contains(name)) {
        throw new RefusedException(
            """
            %s has no column %s or %s, but %s looks like the end of a version. If it is, give the \
            table's own names in `layout`. If not, give it a role, as in `columns: {%4$s: 2}`."""
                .formatted(
                    job.target().name(), job.layout().validFrom(), job.layout().validTo(), name));
      }
    }
  }
}
