package dev.varve.internal.report;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.floor;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.inline;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.job.Job;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** How many members were present, and how many versions had begun, at a bounded list of times. */
record Growth(TimeAxis axis, List<Point> points) {

  private static final int MOST_POINTS = 400;
  private static final Column TICK = col("tick");

  record Point(long tick, long members, long versions) {
    static Point of(Row row) {
      return new Point(row.getAs("tick"), row.getAs("members"), row.getAs("versions"));
    }
  }

  static Growth of(Job job, Dataset<Row> versions) {
    Dataset<Row> events = events(versions);
    TimeAxis axis = axis(job, events);
    double width = (axis.last() - axis.first() + 1.0) / MOST_POINTS;
    List<Row> periods =
        events
            .groupBy(greatest(lit(-1), floor(TICK.minus(axis.first()).divide(width))))
            .agg(max(TICK).as("tick"), sum("members").as("members"), sum("versions").as("versions"))
            .collectAsList();
    List<Point> points = new ArrayList<>();
    Point sums = new Point(0, 0, 0);
    for (Point it :
        periods.stream().map(Point::of).sorted(Comparator.comparingLong(Point::tick)).toList()) {
      sums = new Point(it.tick, sums.members + it.members, sums.versions + it.versions);
      points.add(sums);
    }
    return new Growth(axis, points);
  }

  /** Each start and end, with what it adds to the two counts. */
  private static Dataset<Row> events(Dataset<Row> versions) {
    Column present = not(col(VersionColumns.DELETED)).cast("int");
    Column start = event(col(VersionColumns.START), present, 1);
    Column end = event(col(VersionColumns.END), present.multiply(-1), 0);
    return versions
        .where(not(col(VersionColumns.INFERRED)))
        .select(inline(array(start, end)))
        .where(TICK.notEqual(VersionColumns.OPEN));
  }

  private static Column event(Column tick, Column members, int versions) {
    return struct(tick.as("tick"), members.as("members"), lit(versions).as("versions"));
  }

  /** An adopted table knows no true start behind its first_start, which would dwarf the rest. */
  private static TimeAxis axis(Job job, Dataset<Row> events) {
    Grain grain = Grain.of(job);
    LocalDateTime firstStart = job.layout().firstStart();
    Column real = firstStart == null ? TICK : when(TICK.gt(grain.tick(firstStart)), TICK);
    Row span =
        events
            .agg(
                coalesce(min(real), max(TICK), lit(0L)).as("first"),
                coalesce(max(TICK), lit(0L)).as("last"))
            .first();
    return new TimeAxis(grain, span.getAs("first"), span.getAs("last"));
  }
}
