package dev.varve.internal.source.csv;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.TextLine;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.TidyText;
import dev.varve.job.Job;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header of a delimited file, and with it the separator, by the job's key columns.
 *
 * @param leading a column that a file without a header may have before those that the job lists
 */
record HeaderSearch(
    Job job, SourceTransforms steps, TextOptions options, @Nullable String leading) {

  /** The first line with which Excel is told the separator. */
  private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=(.)\"?[,;\\s]*");

  private static final int SEARCHED_LINES = 100;

  /** The first row that holds the key columns, but for those in the path; none in a blank file. */
  Optional<Header> find(Lines lines, Set<String> inPath) {
    List<TextLine> top = new ArrayList<>(lines.peek(SEARCHED_LINES));
    top.removeIf(it -> it.text().isBlank() || options.isComment(it.text()));
    List<String> separators = List.of(",", ";", "\t", "|");
    Matcher told = SEP_LINE.matcher(top.isEmpty() ? "" : top.get(0).text());
    if (told.matches()) {
      separators = List.of(told.group(1));
      top.remove(0);
    }
    List<CsvRecords> readers =
        (options.separator().isEmpty() ? separators : List.of(options.separator()))
            .stream().map(it -> new CsvRecords(lines, options, it)).toList();
    if (!options.header().isEmpty() && !top.isEmpty()) {
      return Optional.of(
          new ListedHeader(options.header(), leading).over(lines, top.get(0), readers));
    }
    Set<String> key =
        ColumnNames.setOf(job.key().isEmpty() ? guess(readers, top) : steps.keySources());
    inPath.forEach(key::remove);
    for (TextLine line : top) {
      lines.skipThrough(line.number());
      Optional<CsvRecords> reader =
          readers.stream()
              .filter(it -> holds(it.peekAt(line), key))
              .max(comparingInt(it -> it.peekAt(line).width()));
      if (reader.isPresent()) {
        CsvRecord row = reader.get().startingAt(line);
        List<String> names = names(row);
        List<TextLine> above = top.subList(0, top.indexOf(line));
        return Optional.of(Header.of(row, names, positions(names, key), above, reader.get()));
      }
    }
    lines.skipThrough(SEARCHED_LINES);
    if (top.isEmpty() && lines.next() == null) {
      return Optional.empty();
    }
    String start = top.isEmpty() ? "" : StringUtils.abbreviate(top.get(0).text(), 200);
    String remedy =
        options.asWritten()
            ? "Put the columns' names in its first line, or give them with --option header=NAME,NAME. A separator other than , ; | or tab needs --option sep=CHARACTER, and an encoding other than UTF-8 --option encoding=NAME."
            : "If the file calls the key something else, add that to rename; if it has no header, list the names as header in options. For a separator other than , ; | or tab, or an encoding other than UTF-8, set sep or encoding in options.";
    throw new RefusedException(
        "%s has no header with the key column%s %s in its first %d lines; it starts with '%s'. %s"
            .formatted(
                lines.split().file().path(),
                key.size() == 1 ? "" : "s",
                String.join(", ", key),
                SEARCHED_LINES,
                start.replaceAll("\\p{Cntrl}", " "),
                remedy));
  }

  /** Where the key's columns are among some names. */
  List<Integer> positions(List<String> names, Set<String> key) {
    return IntStream.range(0, names.size())
        .filter(i -> key.contains(steps.renamed(names.get(i))))
        .boxed()
        .toList();
  }

  private boolean holds(CsvRecord row, Set<String> key) {
    return !row.brokenQuotes() && !row.isEmpty() && columns(row).containsAll(key);
  }

  private Set<String> columns(CsvRecord row) {
    return ColumnNames.setOf(row.filled().stream().map(it -> steps.renamed(name(it))).toList());
  }

  private List<String> names(CsvRecord row) {
    List<String> names = new ArrayList<>();
    for (String cell : row.cells()) {
      // A column with no name is there only if the job speaks of it, as Spark would call it,
      // or if it is the first and init is looking.
      String standIn = "_c" + names.size();
      boolean wanted =
          (job.key().isEmpty() && names.isEmpty())
              || job.columns().containsKey(standIn)
              || !steps.renamed(standIn).equals(standIn);
      names.add(cell != null ? name(cell) : wanted ? standIn : "");
    }
    return names;
  }

  /** Tidied even where cells are exact. Nobody would type a no-break space in a job. */
  private static String name(String cell) {
    return Objects.requireNonNullElse(TidyText.of(cell), "").replace('\u00a0', ' ');
  }

  /**
   * For {@code init}, which has no key yet: the columns of the first row that is as full as the
   * data, under the separator that gives the most rows of one width. A load never guesses.
   */
  private Set<String> guess(List<CsvRecords> readers, List<TextLine> top) {
    List<CsvRecord> rows =
        readers.stream()
            .map(it -> top.stream().map(it::alone).filter(row -> holds(row, Set.of())).toList())
            .max(comparingInt(it -> fit(commonest(it))))
            .orElseThrow();
    int fullest = commonest(rows).stream().mapToInt(it -> it.filled().size()).max().orElse(0);
    return rows.stream()
        // The column of row numbers that pandas and R write has no name.
        .filter(it -> it.filled().size() + (it.cell(0) == null ? 1 : 0) >= fullest)
        .findFirst()
        .map(this::columns)
        .orElse(Set.of());
  }

  /** The rows of the commonest width. */
  private static List<CsvRecord> commonest(List<CsvRecord> rows) {
    return rows.stream().collect(groupingBy(CsvRecord::width)).values().stream()
        .max(comparingInt(List::size))
        .orElse(List.of());
  }

  /** More rows of several cells fit better, and then wider ones. */
  private static int fit(List<CsvRecord> table) {
    int width = table.isEmpty() ? 0 : table.get(0).width();
    return (width > 1 ? table.size() : 0) * ColumnNames.MAX_COLUMNS + width;
  }
}
