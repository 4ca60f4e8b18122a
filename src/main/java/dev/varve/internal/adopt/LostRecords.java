package dev.varve.internal.adopt;

import dev.varve.internal.ledger.ErasureRecord;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.Ledger;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.table.DeltaStore;
import dev.varve.model.PastLoad.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * What is missing from Varve's own records of a table that it adopts again.
 *
 * @param withoutEvents the entries whose events are gone
 */
record LostRecords(DeltaStore table, Ledger ledger, List<LedgerEntry> withoutEvents) {

  /** Erased members must stay erased, whether it is the ledger or the events that still know. */
  List<ErasureRecord> erasures(StructType key) {
    List<ErasureRecord> stored =
        EventsTable.of(table).allErasures(key).map(ErasureRecord::of).orElse(List.of());
    return Stream.concat(stored.stream(), withoutEvents.stream().flatMap(it -> copies(it).stream()))
        .distinct()
        .toList();
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (!ledger.orphans().isEmpty()) {
      warnings.add(
          "The table lacks %s. That counts as undone, and its input is pending again if it is still there."
              .formatted(LedgerEntry.name(ledger.orphans())));
    }
    if (!withoutEvents.isEmpty()) {
      warnings.add(
          "The events of %s are lost. Late data in their time is placed by the stored versions alone."
              .formatted(LedgerEntry.name(withoutEvents)));
    }
    List<LedgerEntry> forgotten =
        withoutEvents.stream()
            .filter(entry -> entry.action() != Action.LOAD && copies(entry).isEmpty())
            .toList();
    if (!forgotten.isEmpty()) {
      warnings.add(
          "Who was erased in %s is no longer known. Erase them again before the next load, or it stores their values."
              .formatted(LedgerEntry.name(forgotten)));
    }
    return warnings;
  }

  private static List<ErasureRecord> copies(LedgerEntry entry) {
    return entry.work() == null ? List.of() : entry.work().erased();
  }
}
