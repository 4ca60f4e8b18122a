package dev.varve.internal.plan.member;

import dev.varve.internal.history.Version;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.LooseEnds;
import dev.varve.internal.schema.VersionColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One member's stored rows. Those inherited from another tool may have {@link LooseEnds}, and one
 * with a surrogate key below 1 is reserved: it stands for "unknown" or the like, unless a source
 * lists its key.
 */
final class StoredHistory {

  private final List<Version> rows = new ArrayList<>();
  private final Set<Long> inherited = new HashSet<>();

  void add(Version row, boolean isInherited) {
    rows.add(row);
    if (isInherited) {
      inherited.add(row.id());
    }
  }

  /** Whether no load has yet taken the row for a member's, so that it is in no count. */
  boolean isReserved(Version row) {
    return row.id() < 1 && inherited.contains(row.id());
  }

  boolean hasCurrent() {
    return rows.stream().anyMatch(row -> row.current() && !isReserved(row));
  }

  /** Whether a snapshot that lacks the key says nothing, given the {@link #versions}. */
  boolean awaitsListing(List<Version> versions) {
    return versions.stream()
        .filter(row -> !row.withdrawn())
        .max(Comparator.comparingLong(Version::start))
        .filter(this::isReserved)
        .isPresent();
  }

  /** The rows with the ends that they mean, but for reserved ones that overlap another. */
  List<Version> versions(Grain grain) {
    if (inherited.isEmpty()) {
      return rows;
    }
    List<Version> versions = new ArrayList<>(rows.stream().filter(Version::withdrawn).toList());
    List<Version> live = fitting();
    for (int i = 0; i < live.size(); i++) {
      Version row = live.get(i);
      versions.add(
          inherited.contains(row.id())
              ? until(row, new LooseEnds(grain).meant(row.start(), row.end(), nextStart(live, i)))
              : row);
    }
    return versions;
  }

  private List<Version> fitting() {
    List<Version> live =
        rows.stream()
            .filter(row -> !row.withdrawn())
            .sorted(Comparator.comparingLong(Version::start))
            .toList();
    List<Version> fitting = new ArrayList<>();
    long endBefore = Long.MIN_VALUE;
    for (int i = 0; i < live.size(); i++) {
      Version row = live.get(i);
      if (!isReserved(row) || (endBefore <= row.start() && row.end() <= nextStart(live, i))) {
        fitting.add(row);
      }
      endBefore = Math.max(endBefore, row.end());
    }
    return fitting;
  }

  private static long nextStart(List<Version> live, int index) {
    return index + 1 < live.size() ? live.get(index + 1).start() : VersionColumns.OPEN;
  }

  private static Version until(Version row, long end) {
    return new Version(
        row.id(),
        row.start(),
        row.shownStart(),
        end,
        row.values(),
        row.companions(),
        row.number(),
        row.operation(),
        row.deleted(),
        row.inferred());
  }
}
