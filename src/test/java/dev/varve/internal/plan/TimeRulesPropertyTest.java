package dev.varve.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.replay.Arrivals;
import dev.varve.replay.Arrivals.Step;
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

  @Property(tries = 1_000, seed = "20240101")
  void anyOrderOfArrivalGivesTheReplayedHistory(@ForAll("setups") Setup setup, @ForAll long seed) {
    check(setup, "correct", Arrivals.loads(seed, MEMBERS, 5));
  }

  @Property(tries = 1_000, seed = "20240102")
  void placeholdersAndErasuresOutlastAnyLoad(@ForAll("setups") Setup setup, @ForAll long seed) {
    check(setup, "correct", Arrivals.withFactsAndErasures(seed, MEMBERS, 5));
  }

  @Property(tries = 300, seed = "20240103")
  void aChangeThatOnlyComesAgainIsNeverABadRow(@ForAll("setups") Setup setup, @ForAll long seed) {
    List<Step> steps = Arrivals.withFactsAndErasures(seed, MEMBERS, 5);
    check(setup, "bad_row", Arrivals.withoutCorrectedChanges(steps));
  }

  private static void check(Setup setup, String sameTime, List<Step> steps) {
    MemoryTable table = new MemoryTable(setup.yaml(sameTime), MEMBERS);
    Referee referee = new Referee(MEMBERS);
    for (int step = 0; step < steps.size(); step++) {
      table.apply(steps.get(step));
      Map<Long, Line> once = table.lines();
      referee.check(once, new Replay(setup, steps.subList(0, step + 1), Replay.RANKING));

      table.apply(steps.get(step));
      assertThat(table.lines()).as("after repeating the step").isEqualTo(once);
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
