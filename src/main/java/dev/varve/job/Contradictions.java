package dev.varve.job;

import dev.varve.internal.text.ReservedNames;
import dev.varve.model.InvalidJobException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds settings that are each valid, but cannot hold together. */
final class Contradictions {

  private Contradictions() {}

  static void refuse(Job job) {
    keyHasNoRole(job);
    namesDiffer(job);
    removesOnlyUnversioned(job);
    startsBeforeItEnds(job.layout());
    readsNotItself(job.target(), job.snapshots());
    readsNotItself(job.target(), job.changes());
    snapshotsAreNoChanges(job.snapshots());
  }

  private static void keyHasNoRole(Job job) {
    for (String column : job.key()) {
      if (job.columns().containsKey(column)) {
        throw new InvalidJobException(
            "\"%s\" is part of the key, which never changes, so it takes no role. Remove it from columns."
                .formatted(column));
      }
    }
  }

  private static void namesDiffer(Job job) {
    List<String> names = new ArrayList<>(job.reservedColumns());
    names.addAll(job.key());
    for (String column : job.columns().keySet()) {
      if (job.role(column) != Role.IGNORE) {
        names.add(column);
        job.companion(column).ifPresent(names::add);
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
    for (String name : ReservedNames.taken(names, job.target().properties())) {
      throw new InvalidJobException(
          "Delta needs the name \"%s\" for a column of its own, and could not change a table that has it. Choose another in key, columns or layout; rename changes the name of a source's column."
              .formatted(name));
    }
  }

  private static void removesOnlyUnversioned(Job job) {
    boolean versioned =
        Stream.concat(
                Stream.of(job.type().role()), job.columns().values().stream().map(ColumnRule::role))
            .anyMatch(Role::versioned);
    if (versioned && job.deletes() == Job.Deletes.REMOVE) {
      throw new InvalidJobException(
          "deletes: remove would destroy the history that role 2 or 6 keeps. Use close or mark, or"
              + " a type and roles without versions, such as type: 1.");
    }
  }

  private static void startsBeforeItEnds(Layout layout) {
    if (layout.firstStart() != null
        && layout.openEnd() != null
        && !layout.firstStart().isBefore(layout.openEnd())) {
      throw new InvalidJobException("layout.first_start must lie before layout.open_end.");
    }
  }

  private static void snapshotsAreNoChanges(@Nullable Source snapshots) {
    if (snapshots != null
        && (snapshots.effectiveAt() != null
            || !snapshots.orderBy().isEmpty()
            || snapshots.deleteWhen() != null
            || snapshots.changeFeed())) {
      throw new InvalidJobException(
          "effective_at, order_by, delete_when and change_feed are for changes only.");
    }
  }

  private static void readsNotItself(Target target, @Nullable Source source) {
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
