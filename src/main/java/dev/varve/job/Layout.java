package dev.varve.job;

import dev.varve.model.InvalidJobException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names and conventions of the columns that describe a version.
 *
 * @param loadedAt the column that says when a load last wrote the row
 * @param previous the name of role 3's extra column, with {@code {column}} in it
 * @param current the name of role 6's extra column, with {@code {column}} in it
 * @param openEnd what an open version ends at instead of null, in the job's time zone
 * @param firstStart where each member's first version starts, in the job's time zone
 */
public record Layout(
    String surrogateKey,
    String validFrom,
    String validTo,
    @Nullable Flag currentFlag,
    @Nullable String version,
    @Nullable String operation,
    @Nullable String loadedAt,
    String previous,
    String current,
    Time time,
    End end,
    @Nullable LocalDateTime openEnd,
    @Nullable LocalDateTime firstStart) {

  /** True in the version that {@code deletes: mark} opens. */
  public static final String DELETED = "is_deleted";

  /** True in a placeholder for a member that only facts have named so far. */
  public static final String INFERRED = "is_inferred";

  /** The hash of the row's attributes. */
  public static final String HASH = "_hash";

  /** The load that last wrote the row. */
  public static final String LOAD_ID = "_load_id";

  /** The true start of a version that shows an earlier one. */
  public static final String TRUE_START = "_start";

  /** The surrogate key of the unknown member, unless the job gives another. */
  public static final long UNKNOWN_KEY = -1;

  public static final Layout DEFAULT =
      new Layout(
          "surrogate_key",
          "valid_from",
          "valid_to",
          new Flag("is_current", List.of()),
          null,
          null,
          null,
          "previous_{column}",
          "current_{column}",
          Time.TIMESTAMP,
          End.EXCLUSIVE,
          null,
          null);

  public Layout {
    if (!previous.contains("{column}") || !current.contains("{column}")) {
      throw new InvalidJobException("layout.previous and layout.current need {column} in them.");
    }
  }

  /** The grain of starts and ends. */
  public enum Time {
    TIMESTAMP,
    DATE
  }

  /** Whether a version ends at the next start, or one day or microsecond before it. */
  public enum End {
    EXCLUSIVE,
    INCLUSIVE
  }

  /**
   * The column that marks current versions.
   *
   * @param values empty for a boolean; else the value for current, then for not current, both
   *     strings or both integers
   */
  public record Flag(String name, List<Object> values) {
    public Flag {
      values = List.copyOf(values);
      if (!values.isEmpty() && (values.size() != 2 || values.get(0).equals(values.get(1)))) {
        throw new InvalidJobException("layout.current_flag takes two different values.");
      }
    }

    public Object value(boolean current) {
      return values.isEmpty() ? current : values.get(current ? 0 : 1);
    }
  }

  /** The columns that this layout names. */
  public List<String> columns() {
    String flag = currentFlag == null ? null : currentFlag.name();
    return Stream.of(surrogateKey, validFrom, validTo, flag, version, operation, loadedAt)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Those of them that a table must have. A load adds {@link #loadedAt}. */
  public List<String> requiredColumns() {
    return columns().stream().filter(name -> !name.equals(loadedAt)).toList();
  }

  List<String> reserved(Job.Deletes deletes) {
    List<String> names = new ArrayList<>(columns());
    names.addAll(List.of(HASH, LOAD_ID, TRUE_START, INFERRED));
    if (deletes == Job.Deletes.MARK) {
      names.add(DELETED);
    }
    return names;
  }

  Optional<String> companion(String column, ColumnRule rule) {
    if (rule.role() != Role.PREVIOUS && rule.role() != Role.HYBRID) {
      return Optional.empty();
    }
    String usual = (rule.role() == Role.PREVIOUS ? previous : current).replace("{column}", column);
    return Optional.of(Objects.requireNonNullElse(rule.companion(), usual));
  }
}
