package dev.varve.internal.source.csv;

import dev.varve.internal.source.csv.Records.Cells;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.Line;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.model.RefusedException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * How a delimited file is laid out.
 *
 * @param lastLine the line on which the header ends, or the rule under it
 * @param names the name of each cell, empty where it has none
 * @param width the number of cells in a row, which a trailing separator may set apart from the
 *     header's
 * @param strays the lines above the header that could be rows
 * @param rule the line drawn under the header, if there is one
 */
record Header(
    String separator,
    long lastLine,
    List<String> names,
    int width,
    List<Long> strays,
    @Nullable String rule)
    implements Serializable {

  /** The first line with which Excel is told the separator. */
  static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=.\"?[,;\\s]*");

  private static final List<String> SEPARATORS = List.of(",", ";", "\t", "|");

  /** How many lines are searched for the header. */
  private static final int SEARCHED = 100;

  private static final int SAMPLED = 20;

  /** The first row that holds the key columns; none if the file is blank. */
  static Optional<Header> find(
      String file, Lines lines, TextOptions options, SourceTransforms steps, Job job) {

    List<String> separators =
        options.separator() == null ? SEPARATORS : List.of(options.separator());
    Set<String> key =
        job.key().isEmpty()
            ? ColumnNames.setOf(
                HeaderGuess.names(lines, options, separators, SEARCHED).stream()
                    .map(steps::renamed)
                    .toList())
            : steps.keySources();
    List<Records> readers = readers(lines, options, separators);
    List<Line> above = new ArrayList<>();
    for (Line line = lines.next(); line != null && line.number() <= SEARCHED; line = lines.next()) {
      if (line.text().isBlank() || options.isComment(line.text())) {
        continue;
      }
      if (above.isEmpty() && SEP_LINE.matcher(line.text()).matches()) {
        int at = line.text().indexOf('=') + 1;
        separators =
            options.separator() != null ? separators : List.of(line.text().substring(at, at + 1));
        readers = readers(lines, options, separators);
        continue;
      }
      Cells best = null;
      int chosen = 0;
      for (int i = 0; i < readers.size(); i++) {
        lines.unread(List.of(line));
        Cells row = readers.get(i).next();
        if (row == null) {
          continue;
        }
        lines.unread(row.lines().subList(row.line() == line.number() ? 1 : 0, row.lines().size()));
        if (row.line() == line.number()
            && holds(row, key, steps)
            && (best == null || row.cells().length > best.cells().length)) {
          best = row;
          chosen = i;
        }
      }
      if (best != null) {
        best.lines().stream().skip(1).forEach(it -> lines.next());
        List<String> names = names(best, steps, job);
        List<Integer> keyCells =
            IntStream.range(0, names.size())
                .filter(i -> key.contains(steps.renamed(names.get(i))))
                .boxed()
                .toList();
        return Optional.of(
            of(best, names, keyCells, separators.get(chosen), readers.get(chosen), above));
      }
      above.add(line);
    }
    if (above.isEmpty() && lines.next() == null) {
      return Optional.empty();
    }
    throw new RefusedException(
        "%s has no header with the key column%s %s in its first %d lines; it starts with '%s'. If the file calls the key something else, add that to rename. For a separator other than , ; | or tab, or an encoding other than UTF-8, set sep or encoding in options."
            .formatted(
                file,
                key.size() == 1 ? "" : "s",
                String.join(", ", key),
                SEARCHED,
                above.isEmpty()
                    ? ""
                    : StringUtils.abbreviate(above.get(0).text(), 200)
                        .replaceAll("\\p{Cntrl}", " ")));
  }

  /** The names of the columns, in the file's order. */
  List<String> columns() {
    return names.stream().filter(it -> !it.isEmpty()).toList();
  }

  private static List<Records> readers(Lines lines, TextOptions options, List<String> separators) {
    return separators.stream().map(it -> new Records(lines, options, it)).toList();
  }

  private static boolean holds(Cells row, Set<String> key, SourceTransforms steps) {
    List<String> names = row.names().stream().filter(Objects::nonNull).map(steps::renamed).toList();
    return !row.brokenQuotes() && ColumnNames.setOf(names).containsAll(key);
  }

  private static List<String> names(Cells row, SourceTransforms steps, Job job) {
    List<String> names = new ArrayList<>();
    for (String cell : row.names()) {
      // A column with no name is there only if the job speaks of it, as Spark would call it,
      // or if it is the first and init is looking.
      String standIn = "_c" + names.size();
      boolean wanted =
          (job.key().isEmpty() && names.isEmpty())
              || job.columns().containsKey(standIn)
              || !steps.renamed(standIn).equals(standIn);
      names.add(cell != null ? cell : wanted ? standIn : "");
    }
    return List.copyOf(names);
  }

  private static Header of(
      Cells row,
      List<String> names,
      List<Integer> keyCells,
      String separator,
      Records rest,
      List<Line> above) {
    List<Cells> sample =
        new ArrayList<>(
            Stream.generate(rest::next).limit(SAMPLED).takeWhile(Objects::nonNull).toList());
    Predicate<Cells> isRule = it -> Printout.isRule(it, row.names());
    Cells rule = !sample.isEmpty() && isRule.test(sample.get(0)) ? sample.get(0) : null;
    sample.removeIf(isRule.or(it -> Printout.rowCount(it).isPresent()));

    int width = width(names, sample);
    List<Cells> candidates = above.stream().map(rest::alone).filter(isRule.negate()).toList();
    return new Header(
        separator,
        rule != null ? rule.line() : row.lines().get(row.lines().size() - 1).number(),
        names,
        width,
        new Titles(width, keyCells, sample).strays(candidates),
        rule == null ? null : rule.text());
  }

  /**
   * The header's width, unless the rows agree on another that differs only by empty cells at the
   * end. One such row among others is ragged: an unquoted separator may have moved its cells.
   */
  private static int width(List<String> names, List<Cells> sample) {
    int named =
        IntStream.range(0, names.size()).filter(i -> !names.get(i).isEmpty()).max().orElse(-1) + 1;
    List<@Nullable String[]> rows = sample.stream().map(Cells::cells).toList();
    for (int width : List.of(named, named + 1)) {
      long agree =
          rows.stream()
              .filter(it -> it.length == width && (width == named || it[named] == null))
              .count();
      if (agree > (width == named ? 0 : 1) && agree >= rows.size() * 0.9) {
        return width;
      }
    }
    return names.size();
  }
}
