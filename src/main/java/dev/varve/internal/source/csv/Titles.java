package dev.varve.internal.source.csv;

import dev.varve.internal.source.csv.Records.Cells;
import java.util.List;

/**
 * Tells the titles above a header from rows that have strayed there, as after {@code sort}.
 *
 * @param width the number of cells in a row
 * @param keyCells the positions of the key's cells
 * @param sample the first rows below the header
 */
record Titles(int width, List<Integer> keyCells, List<Cells> sample) {

  /** The numbers of the lines that are no titles. Once one could be a row, any with a key could. */
  List<Long> strays(List<Cells> above) {
    List<Cells> keyed = above.stream().filter(this::hasKey).toList();
    return keyed.stream().anyMatch(this::couldBeRow)
        ? keyed.stream().map(Cells::line).toList()
        : List.of();
  }

  private boolean hasKey(Cells line) {
    return keyCells.stream().anyMatch(i -> i < line.cells().length && line.cells()[i] != null);
  }

  /** A spreadsheet pads its titles to the width of a row, so width alone does not tell. */
  private boolean couldBeRow(Cells line) {
    if (line.brokenQuotes() || line.cells().length != width) {
      return false;
    }
    List<String> filled = line.filled();
    int emptiest = sample.stream().mapToInt(it -> it.filled().size()).min().orElse(width);
    boolean label = filled.get(0).endsWith(":");
    boolean sparse = filled.size() * 2 <= width && filled.size() < emptiest;
    return !label && !sparse;
  }
}
