package dev.varve.job;

import dev.varve.model.InvalidJobException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One dimension, as its job file describes it. Column names match regardless of letter case.
 *
 * @param name the job file's name without its ending
 */
public record Job(
    String name,
    List<String> key,
    Target target,
    @Nullable Source snapshots,
    @Nullable Source changes,
    DimensionType type,
    Map<String, ColumnRule> columns,
    Map<String, ColumnType> types,
    Layout layout,
    ZoneId timezone,
    Deletes deletes,
    NewColumns newColumns,
    BadRows badRows,
    boolean allowNullKeys,
    boolean unknownMember,
    Guards guards) {

  /** What a delete, or absence from a snapshot, does to the member's current version. */
  public enum Deletes {
    CLOSE,
    MARK,
    REMOVE
  }

  /** What becomes of a source column that the table does not have. */
  public enum NewColumns {
    ADD,
    IGNORE,
    REFUSE
  }

  /** What becomes of a load that has rows it cannot apply. */
  public enum BadRows {
    REFUSE,
    QUARANTINE
  }

  /**
   * Makes a job whose settings can hold together.
   *
   * @throws InvalidJobException if they cannot
   */
  public Job(
      String name,
      List<String> key,
      Target target,
      @Nullable Source snapshots,
      @Nullable Source changes,
      DimensionType type,
      Map<String, ColumnRule> columns,
      Map<String, ColumnType> types,
      Layout layout,
      ZoneId timezone,
      Deletes deletes,
      NewColumns newColumns,
      BadRows badRows,
      boolean allowNullKeys,
      boolean unknownMember,
      Guards guards) {
    this.name = name;
    this.key = List.copyOf(key);
    this.target = target;
    this.snapshots = snapshots;
    this.changes = changes;
    this.type = type;
    this.columns = ignoringCase(columns);
    this.types = ignoringCase(types);
    this.layout = layout;
    this.timezone = timezone;
    this.deletes = deletes;
    this.newColumns = newColumns;
    this.badRows = badRows;
    this.allowNullKeys = allowNullKeys;
    this.unknownMember = unknownMember;
    this.guards = guards;
    Contradictions.refuse(this);
  }

  /** The role of a column that is not part of the key. */
  public Role role(String column) {
    ColumnRule rule = columns.get(column);
    return rule == null ? type.role() : rule.role();
  }

  /** The extra column that role 3 or 6 keeps for {@code column}. */
  public Optional<String> companion(String column) {
    ColumnRule rule = columns.get(column);
    String named = rule == null ? null : rule.companion();
    String pattern =
        switch (role(column)) {
          case PREVIOUS -> layout.previous();
          case HYBRID -> layout.current();
          default -> null;
        };
    return Optional.ofNullable(pattern)
        .map(it -> named != null ? named : it.replace("{column}", column));
  }

  /** The names that no key or attribute may have, companions aside. */
  public List<String> reservedColumns() {
    List<String> names = new ArrayList<>(layout.columns());
    names.addAll(List.of(Layout.HASH, Layout.LOAD_ID, Layout.TRUE_START, Layout.INFERRED));
    if (deletes == Deletes.MARK) {
      names.add(Layout.DELETED);
    }
    return names;
  }

  private static <V> Map<String, V> ignoringCase(Map<String, V> entries) {
    Map<String, V> sorted = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    sorted.putAll(entries);
    return Collections.unmodifiableMap(sorted);
  }
}
