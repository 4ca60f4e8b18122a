package dev.varve.internal.adopt;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.datediff;
import static org.apache.spark.sql.functions.lag;
import static org.apache.spark.sql.functions.lead;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.mode;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.unix_micros;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.year;
import static org.apache.spark.sql.types.DataTypes.DateType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.job.Layout;
import java.time.Instant;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.jspecify.annotations.Nullable;

/**
 * How a table writes its times and flags, measured without relying on the job's word for them. What
 * is damage in any layout sets no habit: a row that ends before it starts or shares its start, and
 * an end that lies after the next start.
 *
 * @param farEnd the far-off time that open versions end at, if any do
 * @param nullEnds rows without an end
 * @param timesOfDay rows that start or end at another time than midnight
 * @param steps versions that follow another of their member
 * @param abutting of those, the ones that start just where that one ends
 * @param dayApart the ones that start a day after it ends, at midnight
 * @param momentApart the ones that start up to a second after it ends
 * @param coarselyApart those of them that leave more than a microsecond between
 * @param latestFirstStart the latest time at which a member's first version starts
 * @param openFlag the commonest flag of open versions, as text
 * @param closedFlag the same for closed versions
 */
public record ObservedLayout(
    @Nullable Instant farEnd,
    long nullEnds,
    long timesOfDay,
    long steps,
    long abutting,
    long dayApart,
    long momentApart,
    long coarselyApart,
    @Nullable Instant latestFirstStart,
    @Nullable String openFlag,
    @Nullable String closedFlag) {

  /** Only a stand-in for "never" lies in or after this year. */
  private static final int NEVER_YEAR = 2099;

  /** Failing such a one, the latest end is taken for it if it lies this many years ahead. */
  private static final int YEARS_AHEAD = 10;

  private static final long MICROS_PER_SECOND = 1_000_000;

  private static final String NEXT = "_varve_next";

  public static ObservedLayout of(Dimension dimension) {
    Column from = col("from");
    Column to = col("to");
    Column before = col("before");
    Column far = year(to).gt(Year.now(ZoneOffset.UTC).getValue() + YEARS_AHEAD);
    Column open = to.isNull().or(far);
    Column gap = when(from.geq(before), unix_micros(from).minus(unix_micros(before)));
    Column fits = col("next").isNull().or(to.leq(col("next")));
    Column farEnd =
        coalesce(min(when(fits.and(year(to).geq(NEVER_YEAR)), to)), max(when(fits.and(far), to)));
    Column dayApart =
        datediff(from, before).equalTo(1).and(atMidnight(from)).and(atMidnight(before));
    Column firstStart = when(col("first").and(open.or(to.gt(from))), from);
    Row found =
        times(dimension)
            .agg(
                unix_micros(farEnd).as("farEnd"),
                count_if(fits.and(to.isNull())).as("nullEnds"),
                count_if(not(atMidnight(from).and(atMidnight(to)))).as("timesOfDay"),
                count(gap).as("steps"),
                count_if(gap.equalTo(0)).as("abutting"),
                count_if(dayApart).as("dayApart"),
                count_if(gap.between(1, MICROS_PER_SECOND)).as("momentApart"),
                count_if(gap.between(2, MICROS_PER_SECOND)).as("coarselyApart"),
                unix_micros(max(firstStart)).as("latestFirstStart"),
                mode(when(fits.and(open), col("flag"))).as("openFlag"),
                mode(when(fits.and(not(open)), col("flag"))).as("closedFlag"))
            .first();
    return new ObservedLayout(
        time(found.getAs("farEnd")),
        found.getAs("nullEnds"),
        found.getAs("timesOfDay"),
        found.getAs("steps"),
        found.getAs("abutting"),
        found.getAs("dayApart"),
        found.getAs("momentApart"),
        found.getAs("coarselyApart"),
        time(found.getAs("latestFirstStart")),
        found.getAs("openFlag"),
        found.getAs("closedFlag"));
  }

  /**
   * Each row's times and flag, with the end before it and the start after it. Reserved rows set no
   * habit.
   */
  private static Dataset<Row> times(Dimension dimension) {
    Layout layout = dimension.job().layout();
    Layout.Flag flag = layout.currentFlag();
    Column from = column(layout.validFrom()).cast(TimestampType);
    Column to = column(layout.validTo()).cast(TimestampType);
    WindowSpec member =
        Window.partitionBy(dimension.keyColumns()).orderBy(from, to.asc_nulls_last());
    LayoutCodec codec = dimension.codec();
    return dimension
        .rows()
        .where(not(codec.namesNoOne()).and(from.leq(coalesce(to, from))))
        .withColumn(NEXT, lead(from, 1).over(member))
        .where(not(from.eqNullSafe(col(NEXT))))
        .select(
            from.as("from"),
            to.as("to"),
            col(NEXT).as("next"),
            lag(to, 1).over(member).as("before"),
            lag(from, 1).over(member).isNull().as("first"),
            (flag == null ? lit(null) : column(flag.name())).cast(StringType).as("flag"),
            codec.reserved().as("reserved"))
        .where(not(col("reserved")));
  }

  private static @Nullable Instant time(@Nullable Long micros) {
    return micros == null ? null : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  private static Column atMidnight(Column time) {
    return time.equalTo(time.cast(DateType).cast(TimestampType));
  }
}
