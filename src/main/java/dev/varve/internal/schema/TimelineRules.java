package dev.varve.internal.schema;

import static org.apache.spark.sql.functions.date_add;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.timestamp_micros;
import static org.apache.spark.sql.functions.unix_micros;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.job.Source;
import dev.varve.model.Input;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Objects;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * How one load reads its ranges. The rule for their ends stands here twice, as an expression for
 * DataFrames and for plain times.
 *
 * @param asOf what lies after it is held. Null in a join, whose inputs have seen to that.
 * @param settled the newest as-of loaded before, up to which facts may have been keyed
 * @param vetted whether the rows are those of a join whose base has passed its own guards, and has
 *     been the table's base before
 * @param due null unless the rows were loaded before, and count only for members they still hold
 */
public record TimelineRules(
    Source.Ranges ranges,
    ZoneId zone,
    @Nullable Instant asOf,
    Instant settled,
    boolean vetted,
    Input.@Nullable Due due)
    implements Serializable {

  /** An end in this year, or a later one, means that there is none. */
  public static final int OPEN_YEAR = 9999;

  /** Sources write 4712 or 2999 for "no end", and their members need no look in every load. */
  private static final Duration FORESIGHT = ChronoUnit.YEARS.getDuration().multipliedBy(50);

  /** Null unless the load has timelines. */
  public static @Nullable TimelineRules of(Job job, LoadRequest request) {
    Source source = job.source(Input.Kind.TIMELINES);
    if (source == null || source.ranges() == null || request.inputs().isEmpty()) {
      return null;
    }
    Input first = request.inputs().get(0);
    return new TimelineRules(
        source.ranges(),
        job.timezone(),
        job.joined() == null ? request.options().asOfOrNow() : null,
        request.recorded().stream()
            .map(Input::asOf)
            .max(Comparator.naturalOrder())
            .orElse(FirstSeen.EARLIEST),
        job.joined() != null
            && request.recorded().stream()
                .anyMatch(it -> Objects.equals(it.tableId(), first.tableId())),
        first.due());
  }

  public boolean inclusive() {
    return ranges.end() == Layout.End.INCLUSIVE;
  }

  public boolean holds(Instant time) {
    return asOf != null && time.isAfter(asOf);
  }

  public Column holds(Column time) {
    return asOf == null ? lit(false) : time.gt(lit(asOf));
  }

  /** Whether a time is held, and near enough to be waited for. */
  public boolean awaits(Instant time) {
    return asOf != null && holds(time) && time.isBefore(asOf.plus(FORESIGHT));
  }

  public Column awaits(Column time) {
    return asOf == null ? lit(false) : holds(time).and(time.lt(lit(asOf.plus(FORESIGHT))));
  }

  /**
   * The first instant after a range. An inclusive end takes in its whole day, second or
   * microsecond, whichever it is written in, but stops where the member's next range starts.
   */
  public Instant end(Instant until, @Nullable Instant next) {
    if (!inclusive()) {
      return until;
    }
    LocalDate day = LocalDate.ofInstant(until, zone);
    Instant end =
        until.equals(day.atStartOfDay(zone).toInstant())
            ? day.plusDays(1).atStartOfDay(zone).toInstant()
            : until.plus(
                1,
                until.equals(until.truncatedTo(ChronoUnit.SECONDS))
                    ? ChronoUnit.SECONDS
                    : ChronoUnit.MICROS);
    // A finer clock steps by more than a microsecond, as from 23:59:59.997 to midnight.
    Instant reach = end.plus(LooseEnds.FINE_STEP, ChronoUnit.MICROS);
    return next != null && next.isAfter(until) && !next.isAfter(reach) ? next : end;
  }

  /** The same without regard to the next range, where the session has the job's time zone. */
  public Column end(Column until) {
    if (!inclusive()) {
      return until;
    }
    Column day = until.cast(DataTypes.DateType);
    Column micros = unix_micros(until);
    Column step = when(micros.mod(LooseEnds.SECOND).equalTo(0), LooseEnds.SECOND).otherwise(1L);
    return when(
            until.equalTo(day.cast(DataTypes.TimestampType)),
            date_add(day, 1).cast(DataTypes.TimestampType))
        .otherwise(timestamp_micros(micros.plus(step)));
  }
}
