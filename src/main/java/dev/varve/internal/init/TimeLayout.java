package dev.varve.internal.init;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.year;
import static org.apache.spark.sql.types.DataTypes.DateType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.adopt.ObservedLayout;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.Wording;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Encoders;
import org.jspecify.annotations.Nullable;

/**
 * The settings under which a table's starts and ends read as they were meant.
 *
 * @param zone null unless the times show one other than UTC
 */
record TimeLayout(@Nullable ZoneId zone, List<Advice> layout) {

  private static final int SAMPLE = 500;

  /** No member is as old as a first start that stands for "always". */
  private static final int ALWAYS_YEAR = 1970;

  /** Many zones share their clocks, and these are the better known. */
  private static final List<String> USUAL_ZONES =
      List.of(
          "Europe/London",
          "Europe/Berlin",
          "Europe/Helsinki",
          "America/New_York",
          "America/Chicago",
          "America/Denver",
          "America/Los_Angeles",
          "America/Sao_Paulo",
          "Asia/Kolkata",
          "Asia/Shanghai",
          "Asia/Tokyo",
          "Australia/Sydney");

  /**
   * Measures a table, and leaves its session in the zone found.
   *
   * @param draft names the table's key, surrogate key and range
   * @param clocked whether the loader is known to write times of day, though it has not yet
   */
  static TimeLayout of(Dimension draft, RangeColumns range, boolean clocked) {
    ObservedLayout seen = ObservedLayout.of(draft);
    Optional<ZoneId> shown =
        seen.timesOfDay() > 0 && range.from().dataType().equals(TimestampType)
            ? zone(draft, range, seen.farEnd())
            : Optional.empty();
    if (shown.isPresent()) {
      draft.rows().sparkSession().conf().set("spark.sql.session.timeZone", shown.get().getId());
      seen = ObservedLayout.of(draft);
    }
    ZoneId zone = shown.orElse(ZoneOffset.UTC);
    boolean days = seen.timesOfDay() == 0 && (!clocked || range.from().dataType().equals(DateType));
    long early = seen.momentApart() + (days ? seen.dayApart() : 0);

    List<Advice> layout = new ArrayList<>();
    layout.add(Advice.set("time", days ? "date" : "timestamp", ""));
    layout.add(
        Advice.set(
            "end",
            early > seen.abutting() ? "inclusive" : "exclusive",
            early + seen.abutting() == 0 ? "a guess, since no version adjoins another" : ""));
    if (seen.farEnd() != null) {
      layout.add(Advice.set("open_end", Wording.exactTime(seen.farEnd(), zone), ""));
    }
    Instant first = seen.latestFirstStart();
    if (first != null && first.atZone(zone).getYear() <= ALWAYS_YEAR) {
      layout.add(
          Advice.set(
              "first_start", Wording.exactTime(first, zone), "no first version starts later"));
    }
    return new TimeLayout(shown.orElse(null), layout);
  }

  /**
   * The zone in which the open end lies at the turn of a year, and in which, if possible, versions
   * start at midnight. Without an open end the starts must follow a change of the clocks, since a
   * load that runs at the same hour every day is at midnight somewhere.
   */
  private static Optional<ZoneId> zone(
      Dimension draft, RangeColumns range, @Nullable Instant farEnd) {
    List<Instant> starts =
        draft
            .rows()
            .where(not(draft.codec().reserved()))
            .select(ColumnNames.column(range.from().name()).as("start"))
            .where(year(col("start")).gt(ALWAYS_YEAR))
            .distinct()
            .as(Encoders.INSTANT())
            .takeAsList(SAMPLE);
    List<ZoneId> zones =
        Stream.of(
                Stream.of("UTC", ZoneId.systemDefault().getId()),
                USUAL_ZONES.stream(),
                ZoneId.getAvailableZoneIds().stream().filter(it -> it.contains("/")).sorted())
            .flatMap(ids -> ids.map(ZoneId::of))
            .filter(it -> farEnd == null || turnsYear(farEnd.atZone(it)))
            .toList();
    Optional<ZoneId> atMidnight =
        zones.stream()
            .filter(
                zone ->
                    starts.stream()
                        .allMatch(it -> it.atZone(zone).toLocalTime().equals(LocalTime.MIDNIGHT)))
            .filter(
                zone ->
                    farEnd != null
                        || starts.stream().map(zone.getRules()::getOffset).distinct().count() > 1)
            .findFirst();
    return atMidnight
        .or(() -> zones.stream().filter(it -> farEnd != null).findFirst())
        .filter(it -> !it.normalized().equals(ZoneOffset.UTC));
  }

  private static boolean turnsYear(ZonedDateTime time) {
    return time.getYear() <= 9999
        && time.format(DateTimeFormatter.ofPattern("MM-dd HH:mm:ss", Locale.ROOT))
            .matches("(12-31|01-01) 00:00:00|12-31 23:59:59");
  }
}
