package dev.varve.internal.source.csv;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import com.univocity.parsers.csv.UnescapedQuoteHandling;
import dev.varve.internal.source.shape.TextKeys;
import dev.varve.internal.source.text.FileSplit;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.Line;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.text.ColumnNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a delimited file, split into cells by univocity.
 *
 * <p>Left to itself the parser reads an unclosed quote to the end of the file without a word. So it
 * is given a line at a time with one more cell added: if that cell comes back by itself, the line's
 * quotes are closed. A quote that never closes then spoils its own line and no other.
 */
public final class Records {

  private static final String END = "\ufffe";

  /**
   * One row.
   *
   * @param cells trimmed, and null where empty; with broken quotes, only those before the break
   */
  @SuppressWarnings("ArrayRecordComponent") // The parser's own array, which is never compared.
  record Cells(List<Line> lines, @Nullable String[] cells, boolean brokenQuotes) {

    /** The cells as a header, in which a no-break space is one that nobody would type in a job. */
    List<@Nullable String> names() {
      return Arrays.stream(cells)
          .<@Nullable String>map(cell -> cell == null ? null : cell.replace('\u00a0', ' '))
          .toList();
    }

    /** The cells that hold anything. */
    List<String> filled() {
      return Arrays.stream(cells).filter(Objects::nonNull).toList();
    }

    long line() {
      return lines.get(0).number();
    }

    String text() {
      return join(lines);
    }

    boolean isEmpty() {
      for (String cell : cells) {
        if (cell != null) {
          return false;
        }
      }
      return !brokenQuotes;
    }
  }

  private enum Quotes {
    CLOSED,
    OPEN,
    BROKEN
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Split(Quotes quotes, @Nullable String[] cells) {}

  private final Lines lines;
  private final TextOptions options;
  private final String separator;
  private final CsvParserSettings settings = new CsvParserSettings();
  private CsvParser parser;
  private @Nullable CsvParser untrimming;

  @SuppressWarnings("deprecation") // RAISE_ERROR alone lets text follow a closing quote.
  Records(Lines lines, TextOptions options, String separator) {
    this.lines = lines;
    this.options = options;
    this.separator = separator;
    settings.getFormat().setDelimiter(separator);
    settings.getFormat().setQuote(options.quote());
    settings.getFormat().setQuoteEscape(options.escape());
    settings.getFormat().setLineSeparator("\n");
    settings.setCommentProcessingEnabled(false);
    settings.setParseUnescapedQuotes(false);
    settings.setUnescapedQuoteHandling(UnescapedQuoteHandling.RAISE_ERROR);
    settings.setMaxCharsPerColumn(-1);
    settings.setMaxColumns(ColumnNames.MAX_COLUMNS + 1);
    settings.setReadInputOnSeparateThread(false);
    settings.setInputBufferSize(1 << 12);
    settings.setErrorContentLength(0);
    parser = new CsvParser(settings);
  }

  /** The next row that holds anything. */
  @Nullable Cells next() {
    for (Line line = lines.next(); line != null; line = lines.next()) {
      if (!options.isComment(line.text())) {
        Split split = split(line.text());
        Cells record = split.quotes() == Quotes.OPEN ? continued(line) : alone(line, split);
        if (!record.isEmpty()) {
          return record;
        }
      }
    }
    return null;
  }

  /** A line as a row of its own, whatever follows it. */
  Cells alone(Line line) {
    return alone(line, split(line.text()));
  }

  /** Makes {@link #next} give this row again. */
  void unread(Cells row) {
    lines.unread(row.lines());
  }

  /** A sound row with its cells untidied, in which only a bare empty cell is null. */
  Cells asWritten(Cells row) {
    if (untrimming == null) {
      CsvParserSettings exact = settings.clone();
      exact.trimValues(false);
      exact.setEmptyValue("");
      untrimming = new CsvParser(exact);
    }
    @Nullable String[] cells = split(row.text()).cells();
    try {
      @Nullable String[] written = untrimming.parseLine(row.text() + separator + END);
      for (int i = 0; i < cells.length && written.length == cells.length + 1; i++) {
        // A space before a quote makes the quote part of the cell here, which it was not.
        String cell = written[i];
        cells[i] = cell != null && Objects.equals(tidy(cell), row.cells()[i]) ? cell : cells[i];
      }
    } catch (TextParsingException spaceBesideQuote) {
      untrimming = null;
    }
    return new Cells(row.lines(), cells, false);
  }

  private Cells alone(Line line, Split split) {
    if (split.quotes() == Quotes.CLOSED) {
      return new Cells(List.of(line), tidy(split.cells()), false);
    }
    // The cells before the one that breaks may still tell the key.
    String text = line.text();
    @Nullable String[] cells = {};
    int cut = text.lastIndexOf(separator);
    for (int tries = 0; cut >= 0 && cells.length == 0 && tries < 100; tries++) {
      cells = split(text.substring(0, cut)).cells();
      cut = text.lastIndexOf(separator, cut - 1);
    }
    if (cells.length == 0 && text.indexOf(options.quote()) > 0) {
      cut = text.lastIndexOf(separator, text.indexOf(options.quote()));
      cells = cut < 0 ? cells : split(text.substring(0, cut)).cells();
    }
    return new Cells(List.of(line), tidy(cells), true);
  }

  private Cells continued(Line first) {
    List<Line> taken = new ArrayList<>(List.of(first));
    long length = first.text().length();
    Quotes quotes = Quotes.OPEN;
    while (quotes == Quotes.OPEN && length <= Lines.MAX_LENGTH) {
      Line line = lines.next();
      if (line == null && !lines.endsFile()) {
        throw new FileSplit.CutInsideQuotes();
      }
      if (line == null) {
        break;
      }
      taken.add(line);
      length += line.text().length() + 1;
      // As the rest of a quoted cell, so that the lines before need not be parsed again.
      quotes = split(options.quote() + "_" + line.text()).quotes();
    }
    if (quotes == Quotes.CLOSED && length <= Lines.MAX_LENGTH) {
      Split whole = split(join(taken));
      return new Cells(taken, tidy(whole.cells()), whole.quotes() != Quotes.CLOSED);
    }
    lines.unread(taken.subList(1, taken.size()));
    return alone(first);
  }

  private Split split(String text) {
    try {
      String[] cells = parser.parseLine(text + separator + END);
      return END.equals(cells[cells.length - 1])
          ? new Split(Quotes.CLOSED, Arrays.copyOf(cells, cells.length - 1))
          : new Split(Quotes.OPEN, new String[0]);
    } catch (TextParsingException e) {
      parser = new CsvParser(settings);
      boolean tooMany = e.getCause() instanceof ArrayIndexOutOfBoundsException;
      if (tooMany) {
        throw lines.tooWide();
      }
      return new Split(Quotes.BROKEN, new String[0]);
    }
  }

  private static String join(List<Line> lines) {
    if (lines.size() == 1) {
      return lines.get(0).text();
    }
    StringBuilder text = new StringBuilder();
    lines.forEach(line -> text.append(line.text()).append(line.end()));
    return text.substring(0, text.length() - lines.get(lines.size() - 1).end().length());
  }

  private static @Nullable String[] tidy(@Nullable String[] cells) {
    for (int i = 0; i < cells.length; i++) {
      String cell = cells[i];
      cells[i] = cell == null ? null : tidy(cell);
    }
    return cells;
  }

  /** A cell trimmed and with its accents joined, or null if nothing is left. */
  public static @Nullable String tidy(String cell) {
    int start = 0;
    int end = cell.length();
    while (start < end && isSpace(cell.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(cell.charAt(end - 1))) {
      end--;
    }
    return start == end ? null : TextKeys.composed(cell.substring(start, end));
  }

  private static boolean isSpace(char c) {
    return c <= ' ' || (c >= '\u00a0' && Character.isSpaceChar(c));
  }
}
