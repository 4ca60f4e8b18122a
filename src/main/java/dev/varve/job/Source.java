package dev.varve.job;

import java.time.LocalTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code snapshots} or {@code changes}. The settings from {@code effectiveAt} on are for
 * changes only.
 *
 * @param location null where the rows are handed over as a DataFrame or with {@code
 *     LoadOptions.source}
 * @param takenAt the time of day of the snapshots in a {@code {date}} path, if the job gives it
 * @param orderBy the columns of {@code order_by} or of {@code sequence}
 */
public record Source(
    @Nullable Location location,
    Map<String, String> rename,
    @Nullable String where,
    Map<String, String> select,
    @Nullable LocalTime takenAt,
    @Nullable String effectiveAt,
    List<String> orderBy,
    LowerOrder lowerOrder,
    SameTime sameTime,
    @Nullable String deleteWhen,
    boolean changeFeed) {

  /** What it means when a change with no time of its own has a lower order than an earlier one. */
  public enum LowerOrder {
    /** The job does not say, so the row is bad. */
    UNKNOWN,
    /** The order is a {@code sequence}, so the change is older and is dropped. */
    STALE,
    /** The numbers start again from load to load, so the change is newer. */
    RESTARTED
  }

  /** What becomes of a change that contradicts a loaded one of the same time and order. */
  public enum SameTime {
    BAD_ROW,
    CORRECT,
    NOW
  }

  /** Takes rows as they come. */
  public static final Source PLAIN = of(null, Map.of());

  public Source {
    rename = Map.copyOf(rename);
    select = Collections.unmodifiableMap(new LinkedHashMap<>(select));
    orderBy = List.copyOf(orderBy);
  }

  /** A source that at most renames its columns. */
  public static Source of(@Nullable Location location, Map<String, String> rename) {
    return new Source(
        location,
        rename,
        null,
        Map.of(),
        null,
        null,
        List.of(),
        LowerOrder.UNKNOWN,
        SameTime.BAD_ROW,
        null,
        false);
  }

  /** Whether its files have their dates in their path. */
  public boolean isDated() {
    return isDated(this, null);
  }

  /** The same for a source that may be missing, where a run may read another path instead. */
  public static boolean isDated(@Nullable Source source, @Nullable String instead) {
    String own = source != null && source.location instanceof Location.Path it ? it.path() : "";
    return Objects.requireNonNullElse(instead, own).contains("{date}");
  }
}
