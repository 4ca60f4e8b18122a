package dev.varve.internal.plan.member;

import dev.varve.internal.history.Rank;
import dev.varve.internal.plan.compare.ChangeSurvey.TruncateRow;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.Scopes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One member's source rows, sorted into those that count and those that cannot.
 *
 * @param observations by rank, with one for each truncate and each snapshot that lacks the member
 * @param repeats rows that have gone into one of the observations, which has their rank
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

  /** Takes a test of whether the member may be in any of some scopes. It is null for no member. */
  static Screening of(
      List<SourceRow> rows, PlanContext context, @Nullable Predicate<Scopes> mayBeIn) {
    Screening result =
        new Screening(
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new TreeSet<>());
    List<Extract> extracts = context.extracts();
    BitSet listed = new BitSet();
    BitSet meant = new BitSet();
    List<SourceRow> good = new ArrayList<>();
    for (SourceRow row : rows) {
      (row.isOtherReading() ? meant : listed).set(row.extract());
      if (row.isOtherReading()) {
        continue;
      }
      if (row.problem() != null) {
        result.setAside(row, result.bad, extracts);
      } else if (!row.isSnapshot() && rank(row).at().isAfter(context.horizon())) {
        result.future.add(row);
      } else {
        good.add(row);
      }
    }
    meant.andNot(listed);
    meant.stream().filter(it -> extracts.get(it).isSnapshot()).forEach(result.unobserved::add);
    if (mayBeIn != null && !context.rules().ignoresAbsence()) {
      addImplied(good, context, listed, mayBeIn);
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

  private static void addImplied(
      List<SourceRow> rows, PlanContext context, BitSet listed, Predicate<Scopes> mayBeIn) {
    for (int extract = 0; extract < context.shared().arriving().size(); extract++) {
      Scopes scopes = context.scopes(extract);
      if (!listed.get(extract) && (scopes == null || mayBeIn.test(scopes))) {
        rows.add(
            SourceRow.implied(
                extract, Rank.ofSnapshot(context.extracts().get(extract).asOf()), null));
      }
    }
    for (TruncateRow truncate : context.shared().truncates()) {
      if (!truncate.rank().at().isAfter(context.horizon())) {
        rows.add(SourceRow.implied(truncate.extract(), truncate.rank(), truncate.file()));
      }
    }
  }

  /** The rank of a row that is not bad. */
  static Rank rank(SourceRow row) {
    return Objects.requireNonNull(row.rank());
  }

  /** Makes one observation of the rows of one rank. Each absence from a snapshot stays one. */
  private void settle(List<SourceRow> all, List<Extract> extracts) {
    List<SourceRow> peers = new ArrayList<>();
    for (SourceRow row : all) {
      boolean isAbsence = row.implied() && row.isSnapshot();
      if (!unobserved.contains(row.extract())) {
        (isAbsence ? observations : peers).add(row);
      } else if (!isAbsence) {
        rivals.add(row);
      }
    }
    SourceRow sum = peers.isEmpty() ? null : peers.get(0);
    for (int i = 1; sum != null && i < peers.size(); i++) {
      sum = sum.plus(peers.get(i));
    }
    if (sum != null) {
      observations.add(sum);
      repeats.addAll(peers.subList(1, peers.size()));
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
}
