package dev.varve.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.replay.Arrivals;
import dev.varve.replay.Arrivals.Batch;
import dev.varve.replay.Line;
import dev.varve.replay.Referee;
import dev.varve.replay.Replay;
import dev.varve.replay.Setup;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The per-member planner against a full replay, on many more histories than Delta has time for. */
class TimeRulesPropertyTest {

  private static final int MEMBERS = 10;

  @Property(tries = 2_000, seed = "20240101")
  void anyOrderOfArrivalGivesTheReplayedHistory(@ForAll("setups") Setup setup, @ForAll long seed) {
    List<Batch> batches = Arrivals.random(seed, MEMBERS, 5);
    MemoryTable table = new MemoryTable(setup, MEMBERS);
    Referee referee = new Referee(MEMBERS);
    for (int load = 0; load < batches.size(); load++) {
      table.load(batches.get(load));
      Map<Long, Line> once = table.lines();
      referee.check(once, new Replay(setup, batches.subList(0, load + 1), Replay.RANKING));

      table.load(batches.get(load));
      assertThat(table.lines())
          .as("after repeating the load")
          .containsExactlyInAnyOrderEntriesOf(once);
    }
  }

  @Provide
  Arbitrary<Setup> setups() {
    Arbitrary<Boolean> either = Arbitraries.of(true, false);
    return Combinators.combine(either, Arbitraries.of("close", "mark", "remove"), either, either)
        .as(
            (versioned, deletes, dates, sentinels) ->
                new Setup(versioned, deletes, dates, false, sentinels))
        .filter(setup -> !setup.versioned() || !setup.deletes().equals("remove"));
  }
}
