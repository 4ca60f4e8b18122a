package dev.varve.plan;

import dev.varve.model.Counts;
import dev.varve.plan.history.Outcome;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What planning found in one partition, or in all of them. */
final class Tally implements Serializable {

  private static final long serialVersionUID = 1L;

  final List<ExtractTally> extracts;
  final long[] changesByColumn;
  long inserts;
  long updates;
  long removes;
  long moved;

  /** The members that changes, rather than snapshots, changed or closed. */
  long alteredByChanges;

  /** How many more members are current than before. */
  long gained;

  @Nullable Instant oldestEvent;
  @Nullable Instant newestEvent;

  Tally(int extracts, int columns) {
    this.extracts = Stream.generate(ExtractTally::new).limit(extracts).toList();
    this.changesByColumn = new long[columns];
  }

  void event(Instant at) {
    oldestEvent = oldestEvent == null || at.isBefore(oldestEvent) ? at : oldestEvent;
    newestEvent = newestEvent == null || at.isAfter(newestEvent) ? at : newestEvent;
  }

  void add(Tally other) {
    for (int i = 0; i < extracts.size(); i++) {
      extracts.get(i).add(other.extracts.get(i));
    }
    for (int i = 0; i < changesByColumn.length; i++) {
      changesByColumn[i] += other.changesByColumn[i];
    }
    inserts += other.inserts;
    updates += other.updates;
    removes += other.removes;
    moved += other.moved;
    alteredByChanges += other.alteredByChanges;
    gained += other.gained;
    if (other.oldestEvent != null && other.newestEvent != null) {
      event(other.oldestEvent);
      event(other.newestEvent);
    }
  }

  Counts counts() {
    return new Counts(
        sum(extract -> extract.rows),
        sum(extract -> extract.count(Outcome.ADDED)),
        sum(extract -> extract.count(Outcome.CHANGED)),
        sum(extract -> extract.count(Outcome.OVERWRITTEN)),
        sum(extract -> extract.count(Outcome.CLOSED)),
        sum(extract -> extract.count(Outcome.RETURNED)),
        sum(extract -> extract.count(Outcome.UNCHANGED)),
        moved,
        sum(extract -> extract.rejected));
  }

  private long sum(ToLongFunction<ExtractTally> figure) {
    return extracts.stream().mapToLong(figure).sum();
  }
}
