package dev.varve.internal.source.csv;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import com.univocity.parsers.csv.UnescapedQuoteHandling;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.TextLine;
import dev.varve.internal.source.text.Splitter;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.TidyText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records of a delimited file, split into cells by univocity.
 *
 * <p>Left to itself the parser reads an unclosed quote to the end of the file without a word. So it
 * is given a line at a time with one more cell added: if that cell comes back by itself, the line's
 * quotes are closed. A quote that never closes then spoils its own line and no other.
 */
final class CsvRecords {

  private static final String END = "\ufffe";

  /**
   * Stands in for a separator of several characters, with which univocity would drop text after a
   * closing quote. It is half of an unassigned character, so no text has it.
   */
  private static final String STAND_IN = "\udb7f";

  enum Quotes {
    CLOSED,
    OPEN,
    BROKEN
  }

  /** The cells end before one whose quote is not closed. */
  record Parsed(Quotes quotes, List<@Nullable String> cells) {}

  private final Lines lines;
  private final TextOptions options;
  private final String separator;
  private final String delimiter;
  private final @Nullable DumpCells dump;
  private final CsvParser trimming;
  private @Nullable CsvParser untrimming;

  CsvRecords(Lines lines, TextOptions options, String separator) {
    this.lines = lines;
    this.options = options;
    this.separator = separator;
    this.delimiter = separator.length() == 1 ? separator : STAND_IN;
    this.dump = DumpCells.areAskedFor(options) ? new DumpCells(options, separator) : null;
    this.trimming = new CsvParser(settings(true));
  }

  String separator() {
    return separator;
  }

  /** The next record that holds anything. */
  @Nullable CsvRecord next() {
    for (TextLine line = lines.next(); line != null; line = lines.next()) {
      CsvRecord record = options.isComment(line.text()) ? null : startingAt(line);
      if (record != null && !record.isEmpty()) {
        return record;
      }
    }
    return null;
  }

  /** The record that starts on the line just taken, with any more lines that it needs. */
  CsvRecord startingAt(TextLine first) {
    Parsed parsed = parse(trimming, first.text(), first);
    CsvRecord whole = after(first, parsed) == Quotes.OPEN ? continued(first) : null;
    return whole != null ? whole : record(List.of(first), first.text(), parsed);
  }

  /** The same, without taking more lines. */
  CsvRecord peekAt(TextLine first) {
    CsvRecord record = startingAt(first);
    lines.unread(record.lines().subList(1, record.lines().size()));
    return record;
  }

  /** The next records, which {@link #next} will still give. */
  List<CsvRecord> peek(int most) {
    List<CsvRecord> records =
        Stream.generate(this::next).limit(most).takeWhile(Objects::nonNull).toList();
    lines.unread(records.stream().flatMap(it -> it.lines().stream()).toList());
    return records;
  }

  /** A line as a record of its own, whatever follows it. */
  CsvRecord alone(TextLine line) {
    return record(List.of(line), line.text(), parse(trimming, line.text(), line));
  }

  /** A sound record's cells untidied, of which only a bare empty one is null. */
  CsvRecord asWritten(CsvRecord record) {
    if (dump != null) {
      return record;
    }
    untrimming = Objects.requireNonNullElseGet(untrimming, () -> new CsvParser(settings(false)));
    TextLine line = record.lines().get(0);
    List<@Nullable String> cells = parse(trimming, record.text(), line).cells();
    List<@Nullable String> written = parse(untrimming, record.text(), line).cells();
    for (int i = 0; i < cells.size() && written.size() == cells.size(); i++) {
      // A space before a quote makes the quote part of the cell here, which it was not.
      if (written.get(i) != null && Objects.equals(TidyText.of(written.get(i)), record.cell(i))) {
        cells.set(i, written.get(i));
      }
    }
    return new CsvRecord(record.lines(), record.text(), cells, false);
  }

  /** Reads on until an open quote closes. Null if it does not, and then no more lines are taken. */
  private @Nullable CsvRecord continued(TextLine first) {
    List<TextLine> taken = new ArrayList<>(List.of(first));
    StringBuilder text = new StringBuilder(first.text());
    Quotes quotes = Quotes.OPEN;
    while (quotes == Quotes.OPEN && text.length() <= Lines.MAX_LENGTH) {
      TextLine line = lines.next();
      if (line == null && !lines.split().endsFile()) {
        throw new Splitter.CutInsideQuotes();
      }
      if (line == null) {
        break;
      }
      text.append(taken.get(taken.size() - 1).end()).append(line.text());
      taken.add(line);
      // As the rest of a quoted cell, so that the lines before need not be parsed again.
      String opening = options.backslashed() ? "" : options.quote() + "_";
      quotes = after(line, parse(trimming, opening + line.text(), line));
    }
    if (quotes == Quotes.CLOSED && text.length() <= Lines.MAX_LENGTH) {
      return record(taken, text.toString(), parse(trimming, text.toString(), first));
    }
    lines.unread(taken.subList(1, taken.size()));
    return null;
  }

  /** MySQL escapes a line feed in a cell, but not a carriage return. */
  private Quotes after(TextLine line, Parsed parsed) {
    return options.backslashed() && line.end().equals("\r") ? Quotes.OPEN : parsed.quotes();
  }

  private Parsed parse(CsvParser parser, String written, TextLine line) {
    if (dump != null) {
      return dump.parse(written);
    }
    String text = written.replace(separator, delimiter);
    try {
      String[] cells = parser.parseLine(text + delimiter + END);
      Quotes quotes = END.equals(cells[cells.length - 1]) ? Quotes.CLOSED : Quotes.OPEN;
      return new Parsed(quotes, first(cells.length - 1, cells));
    } catch (TextParsingException e) {
      if (e.getCause() instanceof ArrayIndexOutOfBoundsException) {
        throw lines
            .split()
            .refusal(
                line.number(),
                "the row has more than the limit of %d columns. Check the source's format and sep option."
                    .formatted(ColumnNames.MAX_COLUMNS));
      }
      // The cells before the one that breaks may still tell the key.
      CsvParserSettings lenient = settings(true);
      lenient.setUnescapedQuoteHandling(UnescapedQuoteHandling.STOP_AT_DELIMITER);
      lenient.setMaxColumns(text.length() + 1);
      String[] cells = new CsvParser(lenient).parseLine(text);
      return new Parsed(Quotes.BROKEN, first(e.getColumnIndex(), cells));
    }
  }

  private List<@Nullable String> first(int count, String[] parsed) {
    List<@Nullable String> cells = Arrays.asList(Arrays.copyOf(parsed, count));
    if (delimiter.equals(STAND_IN)) {
      cells.replaceAll(cell -> cell == null ? null : cell.replace(STAND_IN, separator));
    }
    return cells;
  }

  private CsvParserSettings settings(boolean trim) {
    CsvParserSettings settings = new CsvParserSettings();
    settings.getFormat().setDelimiter(delimiter);
    settings.getFormat().setQuote(options.quote());
    settings.getFormat().setQuoteEscape(options.escape());
    settings.getFormat().setLineSeparator("\n");
    settings.trimValues(trim);
    settings.setEmptyValue(trim ? null : "");
    settings.setCommentProcessingEnabled(false);
    settings.setUnescapedQuoteHandling(UnescapedQuoteHandling.RAISE_ERROR);
    settings.setMaxCharsPerColumn(-1);
    settings.setMaxColumns(ColumnNames.MAX_COLUMNS + 1);
    settings.setReadInputOnSeparateThread(false);
    settings.setInputBufferSize(1 << 12);
    settings.setErrorContentLength(0);
    return settings;
  }

  private CsvRecord record(List<TextLine> lines, String text, Parsed parsed) {
    if (dump == null) {
      parsed.cells().replaceAll(TidyText::of);
    }
    return new CsvRecord(lines, text, parsed.cells(), parsed.quotes() != Quotes.CLOSED);
  }
}
