package dev.varve.internal.plan.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeySetTest {

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 1_000, 3_000_000})
  void holdsItsHashesAndNotTheirNeighbours(int count) {
    long[] even =
        LongStream.concat(
                LongStream.of(Long.MIN_VALUE, -2, 0, 0, Long.MAX_VALUE - 1),
                new Random(count).longs(count).map(hash -> hash & ~1L))
            .toArray();

    KeySet set = new KeySet(even);

    assertThat(LongStream.of(even).filter(hash -> !set.contains(hash))).isEmpty();
    assertThat(LongStream.of(even).filter(hash -> set.contains(hash + 1))).isEmpty();
  }
}
