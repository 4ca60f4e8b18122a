package dev.varve.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import dev.varve.internal.spark.InWriteCheck;
import dev.varve.model.ConflictException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RetriesTest {

  /** Spark attaches what a check at the end of a task throws as suppressed, not as the cause. */
  @Test
  void aConflictThatATaskFindsAtItsEndIsTriedAgain() {
    AtomicInteger tries = new AtomicInteger();

    long rows =
        Retries.run(
            () -> {
              boolean first = tries.incrementAndGet() == 1;
              return TestSpark.SPARK
                  .range(0, 1, 1, 1)
                  .where(
                      InWriteCheck.afterEachTask(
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
