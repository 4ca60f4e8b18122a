package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.model.ConflictException;
import dev.varve.model.Tripwire;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AttemptsTest {

  /** Spark attaches what a check at the end of a task throws as suppressed, not as the cause. */
  @Test
  void aConflictThatATaskFindsAtItsEndIsTriedAgain() {
    AtomicInteger tries = new AtomicInteger();

    long rows =
        Attempts.run(
            () -> {
              boolean first = tries.incrementAndGet() == 1;
              return TestSpark.SPARK
                  .range(0, 1, 1, 1)
                  .where(
                      Tripwire.afterEachTask(
                          TestSpark.SPARK,
                          () -> {
                            if (first) {
                              throw new ConflictException("Another writer came first.");
                            }
                          }))
                  .count();
            });

    assertThat(rows).isEqualTo(1);
    assertThat(tries).hasValue(2);
  }
}
