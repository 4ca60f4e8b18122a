package dev.varve.job;

import dev.varve.internal.text.ReservedNames;
import dev.varve.model.InvalidJobException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds settings that are each valid, but cannot hold together. */
final class Contradictions {

  private Contradictions() {}

  static void keyHasNoRole(List<String> key, Map<String, ColumnRule> columns) {
    for (String column : key) {
      if (columns.containsKey(column)) {
        throw new InvalidJobException(
            "\"%s\" is part of the key, which never changes, so it takes no role. Remove it from columns."
                .formatted(column));
      }
    }
  }

  static void namesDiffer(
      List<String> key,
      Map<String, ColumnRule> columns,
      Layout layout,
      Job.Deletes deletes,
      Target target) {
    List<String> names = new ArrayList<>(layout.reserved(deletes));
    names.addAll(key);
    for (Map.Entry<String, ColumnRule> column : columns.entrySet()) {
      if (column.getValue().role() != Role.IGNORE) {
        names.add(column.getKey());
        layout.companion(column.getKey(), column.getValue()).ifPresent(names::add);
      }
    }
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!seen.add(name)) {
        throw new InvalidJobException(
            "two columns of the table would be called \"%s\". Give one another name in key,"
                    .formatted(name)
                + " columns or layout; rename changes the name of a source's column.");
      }
    }
    for (String name : ReservedNames.taken(names, target.properties())) {
      throw new InvalidJobException(
          "Delta needs the name \"%s\" for a column of its own, and could not change a table that has it. Choose another in key, columns or layout; rename changes the name of a source's column."
              .formatted(name));
    }
  }

  static void removesOnlyUnversioned(
      Job.Deletes deletes, DimensionType type, Map<String, ColumnRule> columns) {
    if (isVersioned(type, columns) && deletes == Job.Deletes.REMOVE) {
      throw new InvalidJobException(
          "deletes: remove would destroy the history that role 2 or 6 keeps. Use close or mark, or"
              + " a type and roles without versions, such as type: 1.");
    }
  }

  static void rangesKeepTheirEnds(
      Job.Deletes deletes, @Nullable Source timelines, @Nullable Join joined) {
    if (deletes == Job.Deletes.IGNORE && (timelines != null || joined != null)) {
      throw new InvalidJobException(
          joined == null
              ? "deletes: ignore does not suit timelines, whose ranges say when they end. Leave out deletes. Without timelines.to, each range lasts until the next."
              : "deletes: ignore does not suit a joined dimension, which has the members of its base. Set it in the base's job.");
    }
  }

  static void startsBeforeItEnds(Layout layout) {
    if (layout.firstStart() != null
        && layout.openEnd() != null
        && !layout.firstStart().isBefore(layout.openEnd())) {
      throw new InvalidJobException("layout.first_start must lie before layout.open_end.");
    }
  }

  /** A value that a folder shares need not suit this job. */
  static void unknownFillsAttributes(
      @Nullable UnknownMember unknown,
      Map<String, ColumnRule> columns,
      Layout layout,
      Job.Deletes deletes) {
    if (unknown == null) {
      return;
    }
    Set<String> own = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    own.addAll(layout.reserved(deletes));
    columns.forEach((name, rule) -> layout.companion(name, rule).ifPresent(own::add));
    for (UnknownMember.Value value : unknown.values()) {
      ColumnRule rule = columns.get(value.column());
      boolean ignored = rule != null && rule.role() == Role.IGNORE;
      if (!value.shared() && (ignored || own.contains(value.column()))) {
        throw new InvalidJobException(
            "unknown_member.values names %s, which %s. Remove it: values are for key columns and attributes, and the surrogate key is unknown_member.key."
                .formatted(value.column(), ignored ? "has the role ignore" : "Varve fills itself"));
      }
    }
  }

  static void snapshotsAreNoChanges(@Nullable Source snapshots) {
    if (snapshots != null
        && (!snapshots.orderBy().isEmpty()
            || snapshots.deleteWhen() != null
            || snapshots.changeFeed())) {
      throw new InvalidJobException("order_by, delete_when and change_feed are for changes only.");
    }
  }

  static void timelinesStandAlone(
      boolean observes, @Nullable Source timelines, @Nullable Join joined) {
    if ((observes && (timelines != null || joined != null))
        || (timelines != null && joined != null)) {
      throw new InvalidJobException(
          "%s gives each member's whole history, and so goes with no other source. Load that into a dimension of its own, and join the two."
              .formatted(joined == null ? "timelines" : "joined"));
    }
    if (timelines != null && timelines.ranges() == null) {
      throw new InvalidJobException("timelines needs from, the column in which a range starts.");
    }
  }

  /** A joined table is a function of its inputs, whatever it held before. */
  static void joinFollowsItsInputs(
      @Nullable Join joined,
      DimensionType type,
      Map<String, ColumnRule> columns,
      Job.BadRows badRows) {
    if (joined == null) {
      return;
    }
    if (type.role().remembers()
        || columns.values().stream().anyMatch(it -> it.role().remembers())) {
      throw new InvalidJobException(
          "a joined dimension shows what its inputs do, and so takes type 1, 2 or 6, and no role 0, 3 or fixed. Set those in the input's job.");
    }
    if (badRows == Job.BadRows.QUARANTINE) {
      throw new InvalidJobException(
          "a joined dimension takes no quarantine, or a member would fall behind its inputs. Set bad_rows in the inputs' jobs.");
    }
  }

  /** A late snapshot is placed by the scope that each member had at its time. */
  static void scopeHasHistory(
      List<String> key, List<String> scope, DimensionType type, Map<String, ColumnRule> columns) {
    for (String column : scope) {
      Role role = columns.containsKey(column) ? columns.get(column).role() : type.role();
      boolean kept = isVersioned(type, columns) ? role.versioned() : role != Role.IGNORE;
      if (!kept && key.stream().noneMatch(column::equalsIgnoreCase)) {
        throw new InvalidJobException(
            "the scope column \"%s\" has role %s, so nothing would tell in which scope a member was. Add it to the key, or give it role %s."
                .formatted(column, role.label(), isVersioned(type, columns) ? "2 or 6" : "1"));
      }
    }
  }

  private static boolean isVersioned(DimensionType type, Map<String, ColumnRule> columns) {
    return type.role().versioned()
        || columns.values().stream().anyMatch(it -> it.role().versioned());
  }

  static void readsNotItself(Target target, @Nullable Source source) {
    Location location = source == null ? null : source.location();
    if ((location instanceof Location.Path path
            && (target.name() + "/").startsWith(path.path() + "/"))
        || (location instanceof Location.Table table
            && table.name().equalsIgnoreCase(target.name()))) {
      throw new InvalidJobException(
          "the target %s is, or lies inside, the job's own source. Give it a place of its own."
              .formatted(target.name()));
    }
  }
}
