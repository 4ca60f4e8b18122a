package dev.varve.internal.source.csv;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.TextLine;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.source.text.TextScan.ParsedRow;
import dev.varve.internal.text.ColumnNames;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a split of a delimited file, each judged against the header. */
final class CsvRows {

  private static final String ABOVE_HEADER =
      "the line is above the header, but could be a row. Put the header first. If it is a title, remove it, or leave it out with where on the key.";

  private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?");
  private static final int MOST_SHIFTS = 10;

  private final Lines lines;
  private final TextOptions options;
  private final Header header;
  private final List<String> columns;
  private final List<Integer> keyCells;
  private final CsvRecords records;

  /** For each column its cell, or -1 if its value is that of a partition folder. */
  private final int[] cells;

  private final int[] unnamedCells;
  private final Deque<ParsedRow> ready = new ArrayDeque<>();
  private @Nullable CsvRecord ahead;
  private long count;

  CsvRows(
      Lines lines,
      TextOptions options,
      Header header,
      List<String> columns,
      List<Integer> keyCells) {
    this.lines = lines;
    this.options = options;
    this.header = header;
    this.columns = columns;
    this.keyCells = keyCells;
    records = new CsvRecords(lines, options, header.separator());
    List<String> names = header.names().stream().map(ColumnNames::fold).toList();
    cells = columns.stream().map(ColumnNames::fold).mapToInt(names::indexOf).toArray();
    unnamedCells =
        IntStream.range(0, header.width())
            .filter(i -> i >= names.size() || names.get(i).isEmpty())
            .toArray();
    if (lines.split().start() == 0) {
      header.strays().forEach(it -> add(it, ABOVE_HEADER));
    }
    lines.skipThrough(header.lastLine());
    ahead = following(null);
  }

  @Nullable ParsedRow next() {
    if (ready.isEmpty() && ahead != null) {
      CsvRecord record = ahead;
      ahead = following(record);
      add(record, fault(record, ahead == null && lines.split().endsFile()));
    }
    return ready.poll();
  }

  /** The next record, passing over what a database client has printed around the rows. */
  private @Nullable CsvRecord following(@Nullable CsvRecord previous) {
    CsvRecord record = records.next();
    while (record != null && (isRule(record, previous) || isFooter(record))) {
      record = records.next();
    }
    count += record == null ? 0 : 1;
    return record;
  }

  /** Dashes elsewhere are data, if they have the width of a row. */
  private boolean isRule(CsvRecord record, @Nullable CsvRecord previous) {
    return record.text().equals(header.rule())
        && (record.width() != header.width() || (previous != null && repeatsHeader(previous)));
  }

  /** A count that is wrong stays, as a bad row. A later split cannot check it. */
  private boolean isFooter(CsvRecord record) {
    OptionalLong said = Printout.rowCount(record);
    if (said.isEmpty() || (lines.split().start() == 0 && said.getAsLong() != count)) {
      return false;
    }
    CsvRecord next = records.next();
    if (next != null) {
      lines.unread(next.lines());
    }
    return next == null && lines.split().endsFile();
  }

  private void add(CsvRecord record, @Nullable String fault) {
    CsvRecord given = fault == null && options.asWritten() ? records.asWritten(record) : record;
    ready.add(row(given, fault));
    if (record.width() != header.width()) {
      addOtherReadings(record, fault);
      addRowsInsideQuotes(record);
    }
  }

  /** A cell too many or too few before the key shifts it, and its member must not close. */
  private void addOtherReadings(CsvRecord ragged, @Nullable String fault) {
    int extra = ragged.width() - header.width();
    int shifts = keyCells.stream().anyMatch(cell -> cell > 0) ? Math.abs(extra) : 0;
    for (int step = 1; step <= Math.min(shifts, MOST_SHIFTS); step++) {
      List<@Nullable String> shifted = Arrays.asList(new String[header.width()]);
      for (int cell : keyCells) {
        shifted.set(cell, ragged.cell(cell == 0 ? 0 : cell + step * Integer.signum(extra)));
      }
      ready.add(
          row(new CsvRecord(ragged.lines(), SourceBatch.OTHER_READING, shifted, false), fault));
    }
  }

  /** Two stray quotes make one ragged row of all between them, whose members must not close. */
  private void addRowsInsideQuotes(CsvRecord ragged) {
    String fault = "the row is inside a quote that opens on line " + ragged.line() + ". Close it.";
    for (TextLine line : ragged.lines().subList(1, ragged.lines().size())) {
      CsvRecord inner = records.alone(line);
      if (inner.brokenQuotes() || inner.width() == header.width()) {
        ready.add(row(inner, fault));
      }
    }
  }

  private @Nullable String fault(CsvRecord record, boolean last) {
    if (record.brokenQuotes() && options.backslashed()) {
      return "the row ends in a backslash, but no line follows. Export the file again if it was cut short.";
    }
    if (record.brokenQuotes()) {
      return "a quote is not closed, or text follows its end. Close it and double the quotes inside a cell, or set the option quote or escape.";
    }
    if (last && Printout.rowCount(record).isPresent()) {
      return "the footer counts other rows than the %d above it. Export the file again, or remove the footer."
          .formatted(count - 1);
    }
    if (record.width() != header.width()) {
      return "the row has %d cell%s where the others have %d. %s"
          .formatted(
              record.width(),
              record.width() == 1 ? "" : "s",
              header.width(),
              record.width() > header.width()
                  ? "Put quotes around a cell that holds the separator."
                  : "Complete it, or export the file again if it was cut short.");
    }
    for (int cell : unnamedCells) {
      if (record.cell(cell) != null) {
        return "cell %d holds '%s' but has no name in the header. Name it there, or as _c%d in rename or columns."
            .formatted(cell + 1, record.cell(cell), cell);
      }
    }
    if (repeatsHeader(record)) {
      return "the row repeats the header. Remove it, or leave it out with where.";
    }
    return last && options.totalsRow() && looksLikeTotals(record.filled()) ? Scan.TOTALS : null;
  }

  private boolean repeatsHeader(CsvRecord record) {
    for (int cell : cells) {
      if (cell >= 0 && !header.names().get(cell).equalsIgnoreCase(record.cell(cell))) {
        return false;
      }
    }
    return true;
  }

  private static boolean looksLikeTotals(List<String> filled) {
    return TOTAL.matcher(filled.get(0)).matches()
        && filled.size() > 1
        && filled.stream().skip(1).allMatch(it -> it.matches("[^\\p{L}]*"));
  }

  private ParsedRow row(CsvRecord record, @Nullable String fault) {
    @Nullable Object[] values = new Object[cells.length];
    for (int i = 0; i < cells.length; i++) {
      String value =
          cells[i] < 0
              ? lines.split().file().partitionValue(columns.get(i))
              : record.cell(cells[i]);
      // A dump's nulls were told by their spelling, and the same text may be a value.
      boolean isNull =
          Objects.equals(value, options.nullValue()) && !DumpCells.areAskedFor(options);
      values[i] = isNull ? null : value;
    }
    boolean keyLost = fault != null && keyCells.stream().anyMatch(cell -> cell >= record.width());
    return new ParsedRow(values, record.line(), record.text(), fault, keyLost);
  }
}
