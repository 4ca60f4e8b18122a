package dev.varve.job;

import dev.varve.internal.text.DatePattern;
import java.io.Serializable;
import java.time.LocalTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code snapshots}, {@code changes} or {@code timelines}. The settings from {@code
 * orderBy} on are for changes only.
 *
 * @param location null where the rows are handed over as a DataFrame or with {@code
 *     LoadOptions.source}
 * @param takenAt the time of day of the snapshots in a {@code {date}} path, if the job gives it
 * @param ranges null except in timelines
 * @param scope the columns for whose values a snapshot is complete; none if it lists every member
 * @param previousKey for key columns, the SQL that gives their value before a change
 * @param orderBy the columns of {@code order_by} or of {@code sequence}
 * @param envelope fills in the settings that it stands for, unless they are given
 * @param sourceTables the tables whose Debezium events to take; none if there is only one
 */
public record Source(
    @Nullable Location location,
    Map<String, String> rename,
    @Nullable String where,
    Map<String, String> select,
    @Nullable LocalTime takenAt,
    @Nullable Ranges ranges,
    List<String> scope,
    @Nullable String effectiveAt,
    List<String> orderBy,
    LowerOrder lowerOrder,
    SameTime sameTime,
    @Nullable String deleteWhen,
    boolean changeFeed,
    Partial partial,
    @Nullable String truncateWhen,
    Map<String, String> previousKey,
    @Nullable Incremental incremental,
    @Nullable Envelope envelope,
    List<String> sourceTables) {

  /**
   * The columns between whose times a row holds.
   *
   * @param to null if each row lasts until its member's next
   * @param end null if the job does not say, which means exclusive
   */
  public record Ranges(String from, @Nullable String to, Layout.@Nullable End end)
      implements Serializable {
    public List<String> columns() {
      return to == null ? List.of(from) : List.of(from, to);
    }
  }

  /** Reads only the rows whose {@code column} is at least the highest loaded, less the lookback. */
  public record Incremental(String column, Lookback lookback) {}

  /** What it means when a change has a lower order than one of an earlier time. */
  public enum LowerOrder {
    /** The job does not say, so the row is bad. */
    UNKNOWN,
    /** The order is a {@code sequence}, so the change is older, whatever the clock says. */
    STALE,
    /** The numbers start again from load to load, so the change is newer. */
    RESTARTED,
    /** The order is an incremental read's column. A table shows the present, so it is newer. */
    PRESENT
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
    scope = List.copyOf(scope);
    orderBy = List.copyOf(orderBy);
    previousKey = Map.copyOf(previousKey);
    sourceTables = List.copyOf(sourceTables);
    if (envelope != null) {
      deleteWhen = Objects.requireNonNullElse(deleteWhen, envelope.deleteWhen());
      partial = envelope.partial(partial);
      if (orderBy.isEmpty()) {
        orderBy = envelope.order();
        lowerOrder = envelope == Envelope.DEBEZIUM ? LowerOrder.STALE : LowerOrder.UNKNOWN;
      }
    }
    if (envelope == Envelope.DEBEZIUM) {
      effectiveAt = Objects.requireNonNullElse(effectiveAt, Envelope.AT);
      truncateWhen = Objects.requireNonNullElse(truncateWhen, Envelope.TRUNCATE_WHEN);
    }
  }

  /** A source that at most renames its columns. */
  public static Source of(@Nullable Location location, Map<String, String> rename) {
    return of(location, rename, null, null);
  }

  /** A source that also leaves rows out, and may have an envelope. */
  public static Source of(
      @Nullable Location location,
      Map<String, String> rename,
      @Nullable String where,
      @Nullable Envelope envelope) {
    return of(location, rename, where, envelope, null);
  }

  /** Timelines that are handed over as they are. */
  static Source of(Ranges ranges) {
    return of(null, Map.of(), null, null, ranges);
  }

  private static Source of(
      @Nullable Location location,
      Map<String, String> rename,
      @Nullable String where,
      @Nullable Envelope envelope,
      @Nullable Ranges ranges) {
    return new Source(
        location,
        rename,
        where,
        Map.of(),
        null,
        ranges,
        List.of(),
        null,
        List.of(),
        LowerOrder.UNKNOWN,
        SameTime.BAD_ROW,
        null,
        false,
        Partial.NONE,
        null,
        Map.of(),
        null,
        envelope,
        List.of());
  }

  /** The setting that gives {@link #orderBy}. */
  public String orderSetting() {
    return lowerOrder == LowerOrder.STALE ? "sequence" : "order_by";
  }

  /** Whether its changes have times of their own, which their {@code sequence} overrules. */
  public boolean isSequenced() {
    return effectiveAt != null && lowerOrder == LowerOrder.STALE;
  }

  /** Whether its files have their dates in their path. */
  public boolean isDated() {
    return isDated(this, null);
  }

  /** The same for a source that may be missing, where a run may read another path instead. */
  public static boolean isDated(@Nullable Source source, @Nullable String instead) {
    return DatePattern.isIn(path(source, instead));
  }

  /** Whether the path of such a source gives a time of day too. */
  public static boolean isTimed(@Nullable Source source, @Nullable String instead) {
    return DatePattern.isTimed(path(source, instead));
  }

  private static String path(@Nullable Source source, @Nullable String instead) {
    String own = source != null && source.location instanceof Location.Path it ? it.path() : "";
    return Objects.requireNonNullElse(instead, own);
  }
}
