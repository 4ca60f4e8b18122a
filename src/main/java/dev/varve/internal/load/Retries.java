package dev.varve.internal.load;

import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.table.DeltaErrors;
import dev.varve.model.ConflictException;
import dev.varve.model.VarveException;
import java.util.Optional;
import java.util.function.Supplier;

/** Does work again when another writer came first, and digs known failures out of Spark's. */
public final class Retries {

  /** Every round has a winner, so this many loads at once all get through. */
  private static final int MOST = 8;

  private Retries() {}

  /** Runs {@code work}, which must read the table's state afresh each time. */
  public static <T> T run(Supplier<T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        return work.get();
      } catch (Exception e) { // Scala throws checked exceptions without declaring them
        Optional<VarveException> known = explain(e);
        if (known.isEmpty()) {
          throw e;
        }
        if (!(known.get() instanceof ConflictException conflict)) {
          throw known.get();
        }
        if (attempt == MOST) {
          throw new ConflictException(
              "%s That happened %d times in a row. Run again when the table is quieter."
                  .formatted(conflict.getMessage(), MOST),
              conflict);
        }
      }
    }
  }

  private static Optional<VarveException> explain(Throwable failure) {
    for (Throwable cause : ReadFailures.reasons(failure)) {
      Optional<VarveException> known =
          cause instanceof VarveException own ? Optional.of(own) : DeltaErrors.explain(cause);
      if (known.isPresent()) {
        return known;
      }
    }
    return ReadFailures.explain(failure).map(VarveException.class::cast);
  }
}
