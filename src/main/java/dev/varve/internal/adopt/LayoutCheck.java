package dev.varve.internal.adopt;

import static org.apache.spark.sql.types.DataTypes.DateType;

import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Refuses a job that would misread the table's times and flags, or write new ones in another way.
 * An audit alone would pass many such jobs: inclusive ends read as exclusive are just short gaps.
 */
final class LayoutCheck {

  private final Job job;
  private final Layout layout;
  private final ObservedLayout usage;
  private final boolean dateColumns;

  LayoutCheck(Dimension dimension) {
    this.job = dimension.job();
    this.layout = job.layout();
    this.usage = ObservedLayout.of(dimension);
    this.dateColumns =
        Stream.of(layout.validFrom(), layout.validTo())
            .map(name -> ColumnNames.find(dimension.rows().schema(), name).orElseThrow().dataType())
            .anyMatch(DateType::equals);
  }

  void refuseMisreading() {
    List<String> advice =
        Stream.of(time(), end(), coarseEnds(), openEnd(), firstStart(), flag())
            .flatMap(Optional::stream)
            .toList();
    if (!advice.isEmpty()) {
      throw new RefusedException(
          "The job's `layout` does not fit %s:\n  %s"
              .formatted(job.target().name(), String.join("\n  ", advice)));
    }
  }

  private Optional<String> time() {
    if (layout.time() == Layout.Time.DATE) {
      return usage.timesOfDay() == 0
          ? Optional.empty()
          : Optional.of(
              """
              Its versions start or end at times of day. Set `time: timestamp`, or the `timezone` \
              in which they are midnights.""");
    }
    return dateColumns || (usage.timesOfDay() == 0 && isTheRule(usage.dayApart()))
        ? Optional.of("Its versions start and end on whole days. Set `time: date`.")
        : Optional.empty();
  }

  private Optional<String> end() {
    if (layout.end() == Layout.End.INCLUSIVE) {
      return usage.abutting() * 2 > usage.steps()
          ? Optional.of("Its versions end just where the next one starts. Set `end: exclusive`.")
          : Optional.empty();
    }
    return isTheRule(usage.momentApart() + (usage.timesOfDay() == 0 ? usage.dayApart() : 0))
        ? Optional.of("Its versions end just before the next one starts. Set `end: inclusive`.")
        : Optional.empty();
  }

  /** Ends such as 23:59:59 read as gaps, which these two settings would write into the table. */
  private Optional<String> coarseEnds() {
    boolean actsOnGaps = job.deletes() == Job.Deletes.MARK || layout.operation() != null;
    return actsOnGaps && isTheRule(usage.coarselyApart())
        ? Optional.of(
            """
            Its versions end up to a second before the next one starts, which `deletes: mark` and \
            `operation` would take for a delete. Update those ends to the next start, and set \
            `end: exclusive`.""")
        : Optional.empty();
  }

  /**
   * Whether so many short gaps are the table's habit, rather than members that left and returned.
   */
  private boolean isTheRule(long gaps) {
    return gaps * 2 > usage.steps() && usage.abutting() * 10 < gaps;
  }

  private Optional<String> openEnd() {
    Instant farEnd = usage.farEnd();
    if (farEnd != null) {
      return local(farEnd).equals(layout.openEnd())
          ? Optional.empty()
          : Optional.of(
              "Its open versions end at %s. Set `open_end: %1$s`.".formatted(text(local(farEnd))));
    }
    return layout.openEnd() != null && usage.nullEnds() > 0
        ? Optional.of("Its open versions end at null. Leave out `open_end`.")
        : Optional.empty();
  }

  private Optional<String> firstStart() {
    Instant latest = usage.latestFirstStart();
    LocalDateTime wanted = layout.firstStart();
    return wanted != null && latest != null && local(latest).isAfter(wanted)
        ? Optional.of(
            "Some first versions start as late as %s, and would be moved. Leave out `first_start`."
                .formatted(text(local(latest))))
        : Optional.empty();
  }

  private Optional<String> flag() {
    Layout.Flag flag = layout.currentFlag();
    String open = usage.openFlag();
    String closed = usage.closedFlag();
    if (flag == null || open == null) {
      return Optional.empty();
    }
    String yes = flag.value(true).toString();
    String no = flag.value(false).toString();
    // One of the job's values in open and closed versions alike is a flag that was never kept up.
    boolean fits =
        open.equals(closed)
            ? open.equals(yes) || open.equals(no)
            : open.equals(yes) && (closed == null || closed.equals(no));
    return fits
        ? Optional.empty()
        : Optional.of(
            "Its flag is %s in open versions. Set `current_flag: {name: %s, values: [%1$s, %s]}`."
                .formatted(
                    open,
                    flag.name(),
                    closed == null || closed.equals(open) ? "VALUE_WHEN_CLOSED" : closed));
  }

  private LocalDateTime local(Instant time) {
    return LocalDateTime.ofInstant(time, job.timezone());
  }

  private static String text(LocalDateTime time) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME
        .format(time)
        .replace("T00:00:00", "")
        .replace('T', ' ');
  }
}
