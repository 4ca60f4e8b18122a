package dev.varve.internal.load;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.schema.Coverage;
import dev.varve.model.Input;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The held starts and ends of timelines that the table should show by now.
 *
 * @param since by the name of the input that gave them, when the first was due
 */
record DueRanges(Map<String, Instant> since) {

  static DueRanges at(Instant asOf, DimensionState state) {
    Coverage.Held held = state.history().coverage().held();
    Map<String, Instant> since = new TreeMap<>(held == null ? Map.of() : held.due());
    since.values().removeIf(asOf::isBefore);
    return new DueRanges(since);
  }

  /** Whether an input was pending only for ranges that other loads have since replaced. */
  boolean isSettled(Input input) {
    return input.due() != null && !since.containsKey(input.due().heldAs());
  }

  /** One for each input that is due, and is not among those still to be loaded. */
  List<String> warnings(List<Input> toCome) {
    return since.entrySet().stream()
        .filter(
            due ->
                toCome.stream()
                    .noneMatch(
                        it ->
                            (it.due() == null ? it.name() : it.due().heldAs())
                                .equals(due.getKey())))
        .map(
            due ->
                "the table lacks ranges that have been due since %s: they came from %s, and this run's source does not have them. Put that back as it was loaded, or send those members' rows again."
                    .formatted(due.getValue(), due.getKey()))
        .toList();
  }
}
