package dev.varve.internal.report;

import dev.varve.model.Counts;
import java.util.stream.LongStream;

/** The counts that a list of loads shows, on a page or in a terminal. */
public final class CountColumns {

  private CountColumns() {}

  public static LongStream of(Counts counts) {
    return LongStream.of(
        counts.rowsRead(),
        counts.added(),
        counts.changed(),
        counts.overwritten(),
        counts.closed(),
        counts.returned(),
        counts.moved(),
        counts.quarantined());
  }
}
