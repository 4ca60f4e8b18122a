package dev.varve.internal.plan.member;

import dev.varve.internal.history.Values;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The attributes of one member that were erased, and that no observation may bring back. */
final class Erasure {

  private final BitSet columns = new BitSet();
  private boolean any;

  /** Adds the named attributes, or all of them if none is named. */
  void add(List<@Nullable String> names, PlanContext context) {
    any = true;
    for (int column = 0; column < context.rules().roles().size(); column++) {
      if (names.isEmpty() || names.stream().anyMatch(context.attribute(column)::equalsIgnoreCase)) {
        columns.set(column);
      }
    }
  }

  boolean any() {
    return any;
  }

  @Nullable Values blank(@Nullable Values values) {
    Values result = values;
    for (int column = columns.nextSetBit(0);
        result != null && column >= 0;
        column = columns.nextSetBit(column + 1)) {
      result = result.with(column, null);
    }
    return result;
  }
}
