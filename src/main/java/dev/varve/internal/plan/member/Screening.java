package dev.varve.internal.plan.member;

import dev.varve.internal.history.Rank;
import dev.varve.internal.history.Values;
import dev.varve.internal.plan.member.PlannerInput.SourceRow;
import dev.varve.internal.schema.Extract;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * One member's source rows, sorted into those that count and those that cannot.
 *
 * @param observations by rank, one for each, with an absence for each snapshot that lacks the
 *     member
 * @param repeats rows that are identical to one of the observations
 * @param bad rows that are at fault in themselves
 * @param future changes that lie too far ahead
 * @param rivals rows that contradict another of the same rank, or share a snapshot with a bad one
 * @param unobserved the snapshots that say nothing of the member, since its row was set aside
 */
record Screening(
    List<SourceRow> observations,
    List<SourceRow> repeats,
    List<SourceRow> bad,
    List<SourceRow> future,
    List<SourceRow> rivals,
    Set<Integer> unobserved) {

  private static final Comparator<SourceRow> BY_RANK = Comparator.comparing(Screening::rank);

  static Screening of(List<SourceRow> rows, List<Extract> extracts, Instant horizon) {
    Screening result =
        new Screening(
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new HashSet<>());
    boolean[] listed = new boolean[extracts.size()];
    List<SourceRow> good = new ArrayList<>();
    boolean[] meant = new boolean[extracts.size()];
    for (SourceRow row : rows) {
      if (row.isOtherReading()) {
        meant[row.extract()] = true;
        continue;
      }
      listed[row.extract()] = true;
      if (row.problem() != null) {
        result.setAside(row, result.bad, extracts);
      } else if (!row.isSnapshot() && rank(row).at().isAfter(horizon)) {
        result.future.add(row);
      } else {
        good.add(row);
      }
    }
    for (int extract = 0; extract < listed.length; extract++) {
      if (listed[extract] || !extracts.get(extract).isSnapshot()) {
        continue;
      }
      if (meant[extract]) {
        result.unobserved.add(extract);
      } else {
        Rank rank = Rank.ofSnapshot(extracts.get(extract).asOf());
        good.add(new SourceRow(extract, rank, null, null, null, null));
      }
    }
    good.sort(BY_RANK);
    for (int from = 0, to = 0; from < good.size(); from = to) {
      while (to < good.size() && BY_RANK.compare(good.get(from), good.get(to)) == 0) {
        to++;
      }
      result.settle(good.subList(from, to), extracts);
    }
    return result;
  }

  /** The rank of a row that is not bad. */
  static Rank rank(SourceRow row) {
    return Objects.requireNonNull(row.rank());
  }

  private void settle(List<SourceRow> peers, List<Extract> extracts) {
    SourceRow first = peers.get(0);
    List<SourceRow> others = peers.subList(1, peers.size());
    if (!unobserved.contains(first.extract()) && others.stream().allMatch(it -> alike(first, it))) {
      observations.add(first);
      repeats.addAll(others);
    } else {
      peers.forEach(row -> setAside(row, rivals, extracts));
    }
  }

  private void setAside(SourceRow row, List<SourceRow> pile, List<Extract> extracts) {
    pile.add(row);
    if (extracts.get(row.extract()).isSnapshot()) {
      unobserved.add(row.extract());
    }
  }

  private static boolean alike(SourceRow left, SourceRow right) {
    Values these = left.values();
    Values those = right.values();
    if (these == null || those == null) {
      return these == null && those == null;
    }
    return these.storedAs(those);
  }
}
