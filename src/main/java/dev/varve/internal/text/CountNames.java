package dev.varve.internal.text;

import dev.varve.model.Counts;
import java.util.LinkedHashMap;
import java.util.Map;

/** A load's counts, by the names and in the order that all output gives them. */
public final class CountNames {

  private CountNames() {}

  /** All but the number of rows read. */
  public static Map<String, Long> outcomes(Counts counts) {
    Map<String, Long> named = new LinkedHashMap<>();
    named.put("new", counts.added());
    named.put("changed", counts.changed());
    named.put("overwritten", counts.overwritten());
    named.put("closed", counts.closed());
    named.put("returned", counts.returned());
    named.put("unchanged", counts.unchanged());
    named.put("moved", counts.moved());
    named.put("quarantined", counts.quarantined());
    named.put("held", counts.held());
    return named;
  }

  /** Those that a list of loads shows, on a page or in a terminal. */
  public static Map<String, Long> columns(Counts counts) {
    Map<String, Long> columns = new LinkedHashMap<>(Map.of("read", counts.rowsRead()));
    columns.putAll(outcomes(counts));
    columns.remove("unchanged");
    return columns;
  }
}
