package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.min;

import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.spark.ScopedConf;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Flags every member without a look at its hash.
 *
 * @param mostRows the size up to which a table is taken whole, even if it need not be
 */
record WholeTable(Sides sides, long mostRows) implements Comparison {

  /** Up to this many stored rows, flagging would cost more than planning every member. */
  private static final String MOST_ROWS = "spark.varve.compare.wholeRows";

  private static final long DEFAULT_MOST_ROWS = 10_000;

  /** For a load that has nothing to compare with, or that must rewrite every member. */
  static WholeTable ifNeeded(Sides sides) {
    return new WholeTable(sides, -1);
  }

  static WholeTable ifSmall(Sides sides) {
    return new WholeTable(sides, ScopedConf.number(sides.spark(), MOST_ROWS, DEFAULT_MOST_ROWS));
  }

  @Override
  public Optional<Differences> compare() {
    StoredDimension stored = sides.stored();
    if (stored.versions().isEmpty()) {
      return everyMember(FirstSeen.EARLIEST);
    }
    return stored.needsEveryMember() || stored.totals().rows() <= mostRows
        ? everyMember(sides.earliest(oldestChange()))
        : Optional.empty();
  }

  private Optional<Differences> everyMember(Instant earliest) {
    return Optional.of(
        new Differences.Flagged(sides.source().rows(), lit(true), earliest, Map.of()));
  }

  private @Nullable Instant oldestChange() {
    return sides.snapshots().size() == sides.source().extracts().size()
        ? null
        : sides.source().rows().agg(min(SourceBatch.AT).as("oldest")).first().getAs("oldest");
  }
}
