package dev.varve.job;

import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One dimension, as its job file describes it. Column names match regardless of letter case.
 *
 * @param name the job file's name without its ending
 * @param dependsOn the paths of job files to run first, besides those that it joins
 * @param unknown the row for facts that match no member, if the table is to have one
 */
public record Job(
    String name,
    List<String> key,
    Target target,
    @Nullable Source snapshots,
    @Nullable Source changes,
    @Nullable Source timelines,
    @Nullable Join joined,
    List<String> dependsOn,
    DimensionType type,
    Map<String, ColumnRule> columns,
    Map<String, ColumnType> types,
    Layout layout,
    ZoneId timezone,
    Deletes deletes,
    NewColumns newColumns,
    BadRows badRows,
    boolean allowNullKeys,
    @Nullable UnknownMember unknown,
    Revisions revisions,
    Guards guards) {

  /** What a delete, or absence from a snapshot, does to the member's current version. */
  public enum Deletes {
    CLOSE,
    MARK,
    REMOVE,
    IGNORE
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

  /** What becomes of a stored row that a load replaces. */
  public enum Revisions {
    DISCARD,
    KEEP
  }

  /**
   * Makes a job whose settings can hold together.
   *
   * @throws InvalidJobException if they cannot
   */
  public Job {
    key = List.copyOf(key);
    dependsOn = List.copyOf(dependsOn);
    columns = ignoringCase(columns);
    types = ignoringCase(types);
    Contradictions.keyHasNoRole(key, columns);
    Contradictions.namesDiffer(key, columns, layout, deletes, target);
    Contradictions.removesOnlyUnversioned(deletes, type, columns);
    Contradictions.rangesKeepTheirEnds(deletes, timelines, joined);
    Contradictions.startsBeforeItEnds(layout);
    Contradictions.unknownFillsAttributes(unknown, columns, layout, deletes);
    Contradictions.readsNotItself(target, snapshots);
    Contradictions.readsNotItself(target, changes);
    Contradictions.readsNotItself(target, timelines);
    Contradictions.timelinesStandAlone(snapshots != null || changes != null, timelines, joined);
    Contradictions.joinFollowsItsInputs(joined, type, columns, badRows);
    Contradictions.snapshotsAreNoChanges(snapshots);
    Contradictions.scopeHasHistory(
        key, snapshots == null ? List.of() : snapshots.scope(), type, columns);
  }

  /** Whether the table is to have a row for facts that match no member. */
  public boolean unknownMember() {
    return unknown != null;
  }

  /** Its snapshots, changes and timelines, as far as it has them. */
  public Stream<Source> sources() {
    return Stream.of(snapshots, changes, timelines).filter(Objects::nonNull);
  }

  /** The settings for inputs of one kind. A join's rows are timelines. */
  public @Nullable Source source(Input.Kind kind) {
    return switch (kind) {
      case SNAPSHOT -> snapshots;
      case CHANGES -> changes;
      case TIMELINES -> joined == null ? timelines : Source.of(Join.RANGES);
    };
  }

  /** The paths of all the job files to run before this one. */
  public List<String> upstream() {
    return Stream.concat(
            joined == null ? Stream.of() : joined.inputs().stream(), dependsOn.stream())
        .distinct()
        .toList();
  }

  /** The columns for whose values a snapshot is complete. None if it lists every member. */
  public List<String> scope() {
    return snapshots == null ? List.of() : snapshots.scope();
  }

  /** The role of a column that is not part of the key. */
  public Role role(String column) {
    boolean wrapped = changes != null && changes.envelope() != null;
    return wrapped && Envelope.owns(column) ? Role.IGNORE : rule(column).role();
  }

  /** The extra column that role 3 or 6 keeps for {@code column}. */
  public Optional<String> companion(String column) {
    return layout.companion(column, rule(column));
  }

  private ColumnRule rule(String column) {
    return columns.getOrDefault(column, new ColumnRule(type.role(), null, false));
  }

  /** The names that no key or attribute may have, companions aside. */
  public List<String> reservedColumns() {
    return layout.reserved(deletes);
  }

  private static <V> Map<String, V> ignoringCase(Map<String, V> entries) {
    Map<String, V> sorted = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    sorted.putAll(entries);
    return Collections.unmodifiableMap(sorted);
  }
}
