package dev.varve.internal.source.csv;

import dev.varve.internal.source.csv.Records.Cells;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.Line;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.text.ColumnNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds a header for {@code init}, which has no key to go by yet. A load never guesses. */
final class HeaderGuess {

  /** The rows of the commonest width under one separator. */
  private record Table(List<Cells> rows, int width) {

    /** How well the separator explains the file. */
    int fit() {
      return width > 1 ? rows.size() : 0;
    }
  }

  private HeaderGuess() {}

  /** The cells of the first row that is as full as the data, so that titles are passed over. */
  static List<String> names(Lines lines, TextOptions options, List<String> separators, int most) {
    List<Line> top = new ArrayList<>();
    for (Line line = lines.next(); line != null; line = top.size() < most ? lines.next() : null) {
      top.add(line);
    }
    lines.unread(top);
    List<List<Cells>> readings =
        separators.stream().map(it -> rows(new Records(lines, options, it), top, options)).toList();
    List<Cells> rows =
        readings.stream()
            .max(
                Comparator.comparingInt(
                    it -> table(it).fit() * ColumnNames.MAX_COLUMNS + table(it).width()))
            .orElseThrow();
    int fullest = table(rows).rows().stream().mapToInt(it -> filled(it).size()).max().orElse(0);
    return rows.stream()
        // The column of row numbers that pandas and R write has no name.
        .filter(it -> filled(it).size() + (it.cells()[0] == null ? 1 : 0) >= fullest)
        .findFirst()
        .map(HeaderGuess::filled)
        .orElse(List.of());
  }

  private static List<Cells> rows(Records records, List<Line> lines, TextOptions options) {
    return lines.stream()
        .filter(
            it -> !options.isComment(it.text()) && !Header.SEP_LINE.matcher(it.text()).matches())
        .map(records::alone)
        .filter(it -> !it.brokenQuotes() && !it.isEmpty())
        .toList();
  }

  private static Table table(List<Cells> rows) {
    Map<Integer, List<Cells>> byWidth =
        rows.stream()
            .collect(
                Collectors.groupingBy(it -> it.cells().length, TreeMap::new, Collectors.toList()));
    return byWidth.entrySet().stream()
        .map(it -> new Table(it.getValue(), it.getKey()))
        .max(Comparator.comparingInt(it -> it.rows().size()))
        .orElse(new Table(List.of(), 0));
  }

  private static List<String> filled(Cells row) {
    return row.names().stream().filter(Objects::nonNull).toList();
  }
}
