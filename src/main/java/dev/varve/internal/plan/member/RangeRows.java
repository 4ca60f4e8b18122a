package dev.varve.internal.plan.member;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.history.Restatement;
import dev.varve.internal.history.Values;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.text.Wording;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One member's rows of a timelines source, in order and with the ends that they mean. */
final class RangeRows {

  /** The end is exclusive, or null if it is open. */
  private record Period(Instant start, @Nullable Instant end, Values values) {}

  private final TimelineRules rules;
  private final List<Period> periods = new ArrayList<>();
  private @Nullable String flaw;

  /** Takes rows of which none is bad in itself. */
  RangeRows(List<SourceRow> given, TimelineRules rules) {
    this.rules = rules;
    List<SourceRow> rows = new ArrayList<>(given);
    // An empty range only lists its member.
    rows.removeIf(row -> !rules.inclusive() && start(row).equals(row.until()));
    rows.sort(Comparator.comparing(RangeRows::start));
    for (int i = 0; i < rows.size() && flaw == null; i++) {
      SourceRow next = i + 1 < rows.size() ? rows.get(i + 1) : null;
      if (next == null || !isRepeat(rows.get(i), next)) {
        add(rows.get(i), next == null ? null : start(next));
      }
    }
  }

  private void add(SourceRow row, @Nullable Instant next) {
    Instant start = start(row);
    Instant until = row.until();
    Instant end =
        rules.ranges().to() == null ? next : until == null ? null : rules.end(until, next);
    if (until != null && end != null && !end.isAfter(start)) {
      flaw = "has a range from %s that ends before that, at %s".formatted(text(start), text(until));
    } else if (start.equals(next)) {
      flaw = "has two different ranges from " + text(start);
    } else if (next != null && (end == null || end.isAfter(next))) {
      flaw =
          "has a range from %s %s, which overlaps the one from %s"
              .formatted(
                  text(start), until == null ? "without end" : "to " + text(until), text(next));
    } else {
      periods.add(new Period(start, end, Objects.requireNonNull(row.values())));
    }
  }

  private static boolean isRepeat(SourceRow row, SourceRow other) {
    return start(row).equals(start(other))
        && Objects.equals(row.until(), other.until())
        && row.plus(other) != null;
  }

  private static Instant start(SourceRow row) {
    return Screening.rank(row).at();
  }

  private String text(Instant time) {
    return Wording.time(time, rules.zone());
  }

  /** What makes them all bad, if anything does. */
  @Nullable String flaw() {
    return flaw;
  }

  /** What is true up to the as-of. A version shows what is left at the end of a tick. */
  List<Restatement.Tenure> shown(Grain grain, Erasure erasure) {
    List<Restatement.Tenure> ranges = new ArrayList<>();
    for (Period period : periods) {
      long start = grain.tick(period.start);
      long end =
          period.end == null || rules.holds(period.end)
              ? VersionColumns.OPEN
              : grain.tick(period.end);
      if (!rules.holds(period.start) && start < end) {
        Values values = Objects.requireNonNull(erasure.blank(period.values));
        ranges.add(new Restatement.Tenure(start, end, values));
      }
    }
    return ranges;
  }

  /** How many start after the as-of. */
  long held() {
    return periods.stream().map(Period::start).filter(rules::holds).count();
  }

  Hold hold(String input) {
    Set<Instant> starts = periods.stream().map(Period::start).collect(toSet());
    return new Hold(
        input,
        firstAwaited(starts.stream()),
        firstAwaited(
            periods.stream()
                .flatMap(it -> Stream.ofNullable(it.end))
                .filter(it -> !starts.contains(it))));
  }

  private @Nullable Instant firstAwaited(Stream<Instant> times) {
    return times.filter(rules::awaits).min(Comparator.naturalOrder()).orElse(null);
  }

  /** How many start just where the one before ends. */
  long adjoining() {
    return gaps().filter(Duration::isZero).count();
  }

  /** Whether one ends a step of some clock before the next, as inclusive ends do. */
  boolean nearlyAdjoin() {
    return gaps()
        .anyMatch(
            it ->
                it.equals(Duration.ofDays(1))
                    || (!it.isZero() && it.compareTo(Duration.ofSeconds(1)) <= 0));
  }

  /** By the job's clock, on which every day is as long. */
  private Stream<Duration> gaps() {
    return IntStream.range(1, periods.size())
        .mapToObj(
            i ->
                Duration.between(
                    LocalDateTime.ofInstant(
                        Objects.requireNonNull(periods.get(i - 1).end), rules.zone()),
                    LocalDateTime.ofInstant(periods.get(i).start, rules.zone())));
  }
}
