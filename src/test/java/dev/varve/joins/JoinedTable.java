package dev.varve.joins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.joins.JoinModel.Span;
import dev.varve.joins.Shown.Version;
import dev.varve.model.Counts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Judges the runs of one joined dimension, and remembers what that takes. */
final class JoinedTable {
  /** Every surrogate key that the table has ever had, with its member. */
  private final Map<Long, Integer> owners = new HashMap<>();

  /** For each run that stands, newest first, how many touches came before it. */
  private final Deque<Integer> runs = new ArrayDeque<>();

  void undone() {
    runs.pop();
  }

  /**
   * @param touches the members that each load and undo of any table has touched, oldest first
   */
  void check(JoinModel model, Shown before, Shown after, Counts counts, List<Member> touches) {
    Set<Integer> members = new TreeSet<>(model.base().rows().keySet());
    members.addAll(after.rows().keySet());
    members.addAll(before.rows().keySet());
    for (int member : members) {
      assertThat(
              after.present(member).map(it -> new Span(it.from(), it.to(), it.values())).toList())
          .as(() -> "member %d, from%n%s%n".formatted(member, model.inputs(member)))
          .isEqualTo(model.history(member));
      assertThat(after.of(member).stream().map(Version::key).toList())
          .as(() -> "the keys of member %d, from%n%s%n".formatted(member, model.inputs(member)))
          .containsAll(before.of(member).stream().map(Version::key).toList());
    }
    after
        .owners()
        .forEach(
            (key, member) ->
                assertThat(member)
                    .as("the member of surrogate key %d", key)
                    .isEqualTo(owners.computeIfAbsent(key, it -> member)));

    if (!runs.isEmpty()) {
      Set<Member> touched = new HashSet<>(touches.subList(runs.peek(), touches.size()));
      long needed =
          IntStream.range(0, JoinPropertyTest.PRODUCTS)
              .filter(it -> model.sources(it).anyMatch(touched::contains))
              .mapToLong(model::pieces)
              .sum();
      // A fifth more, for what a Bloom filter lets through and for rows that were only rewritten.
      long allowed = needed + needed / 5;
      long all = members.stream().mapToLong(model::pieces).sum();
      assertThat(allowed).as("the data tells a full recomputation apart").isLessThan(all);
      assertThat(counts.rowsRead()).as("rows read").isBetween(1L, allowed);
    }
    runs.push(touches.size());
  }
}
