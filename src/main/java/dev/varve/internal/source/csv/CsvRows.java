package dev.varve.internal.source.csv;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.csv.Records.Cells;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.source.text.FileSplit;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.Line;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.source.text.TextScan;
import dev.varve.internal.text.ColumnNames;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of a delimited file, or of a piece of one, and judges each against the header.
 *
 * @param columns the columns of the scan, in its order
 * @param key those of them that the key is made from
 */
public record CsvRows(
    FileSplit piece,
    TextOptions options,
    Header header,
    List<String> columns,
    List<String> key,
    int extract)
    implements TextScan.Task<Row> {

  private static final int MOST_SHIFTS = 10;

  /** The one fault that leaves a row's cells where they belong. */
  public static final String TOTALS =
      "the last row looks like totals, not like a member. Remove it, or leave it out with where. If it is a member, set totalsRow: false in options.";

  private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?");

  @Override
  public Iterator<Row> read(InputStream bytes) {
    return new Rows(this, new Lines(piece, bytes, options.charset()));
  }

  private static final class Rows implements Iterator<Row> {

    private final CsvRows source;
    private final Header header;
    private final Lines lines;
    private final Records records;

    /** For each column its cell, or -1 if its value is that of a partition folder. */
    private final int[] cells;

    private final int[] keyCells;
    private final int[] unnamedCells;
    private final Deque<Row> ready = new ArrayDeque<>();
    private @Nullable Cells ahead;
    private long count;

    Rows(CsvRows source, Lines lines) {
      this.source = source;
      this.header = source.header();
      this.lines = lines;
      this.records = new Records(lines, source.options(), header.separator());
      List<String> names = header.names().stream().map(ColumnNames::fold).toList();
      cells =
          source.columns().stream().mapToInt(it -> names.indexOf(ColumnNames.fold(it))).toArray();
      keyCells =
          source.key().stream()
              .mapToInt(it -> names.indexOf(ColumnNames.fold(it)))
              .filter(i -> i >= 0)
              .toArray();
      unnamedCells =
          IntStream.range(0, header.width())
              .filter(i -> i >= names.size() || names.get(i).isEmpty())
              .toArray();
      passHeader();
      ahead = following(null);
    }

    private void passHeader() {
      for (long i = source.piece().linesBefore(); i < header.lastLine(); i++) {
        Line line = lines.next();
        if (line != null && header.strays().contains(line.number())) {
          add(
              records.alone(line),
              "the line is above the header, but could be a row. Put the header first. If it is a title, remove it, or leave it out with where on the key.");
        }
      }
    }

    /** The next row, passing over what a database client has printed around the rows. */
    private @Nullable Cells following(@Nullable Cells previous) {
      Cells record = records.next();
      while (record != null && (isRule(record, previous) || isFooter(record))) {
        record = records.next();
      }
      count += record == null ? 0 : 1;
      return record;
    }

    /** Dashes elsewhere are data, if they have the width of a row. */
    private boolean isRule(Cells record, @Nullable Cells previous) {
      boolean border = record.cells().length != header.width();
      return header.rule() != null
          && header.rule().equals(record.text())
          && (border || (previous != null && repeatsHeader(previous.cells())));
    }

    /** A count that is wrong stays, as a bad row. A piece of a file cannot check it. */
    private boolean isFooter(Cells record) {
      OptionalLong said = Printout.rowCount(record);
      if (said.isEmpty() || (source.piece().start() == 0 && said.getAsLong() != count)) {
        return false;
      }
      Cells next = records.next();
      if (next != null) {
        records.unread(next);
      }
      return next == null && lines.endsFile();
    }

    @Override
    public boolean hasNext() {
      if (ready.isEmpty() && ahead != null) {
        Cells record = ahead;
        ahead = following(record);
        add(record, fault(record, ahead == null && lines.endsFile()));
      }
      return !ready.isEmpty();
    }

    @Override
    public Row next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return ready.remove();
    }

    private void add(Cells record, @Nullable String fault) {
      boolean asWritten = fault == null && source.options().asWritten();
      ready.add(row(asWritten ? records.asWritten(record) : record, fault));
      if (record.cells().length != header.width()) {
        addOtherReadings(record, fault);
        addRowsInsideQuotes(record);
      }
    }

    /** A cell too many or too few before the key shifts it, and its member must not close. */
    private void addOtherReadings(Cells ragged, @Nullable String fault) {
      @Nullable String[] found = ragged.cells();
      int extra = found.length - header.width();
      if (keyCells.length == 0 || Arrays.stream(keyCells).allMatch(cell -> cell == 0)) {
        return;
      }
      for (int step = 1; step <= Math.min(Math.abs(extra), MOST_SHIFTS); step++) {
        @Nullable String[] shifted = new String[header.width()];
        for (int cell : keyCells) {
          int from = cell == 0 ? 0 : cell + step * Integer.signum(extra);
          shifted[cell] = from >= 0 && from < found.length ? found[from] : null;
        }
        ready.add(row(new Cells(ragged.lines(), shifted, false), fault, SourceBatch.OTHER_READING));
      }
    }

    /** Two stray quotes make one ragged row of all between them, whose members must not close. */
    private void addRowsInsideQuotes(Cells ragged) {
      for (Line line : ragged.lines().subList(1, ragged.lines().size())) {
        Cells inner = records.alone(line);
        if (inner.brokenQuotes() || inner.cells().length == header.width()) {
          ready.add(
              row(
                  inner,
                  "the row is inside a quote that opens on line " + ragged.line() + ". Close it."));
        }
      }
    }

    private @Nullable String fault(Cells record, boolean last) {
      @Nullable String[] found = record.cells();
      if (record.brokenQuotes()) {
        return "a quote is not closed, or text follows its end. Close it and double the quotes inside a cell, or set quote or escape in options.";
      }
      if (last && Printout.rowCount(record).isPresent()) {
        return "the footer counts other rows than the %d above it. Export the file again, or remove the footer."
            .formatted(count - 1);
      }
      if (found.length != header.width()) {
        return "the row has %d cell%s where the others have %d. %s"
            .formatted(
                found.length,
                found.length == 1 ? "" : "s",
                header.width(),
                found.length > header.width()
                    ? "Put quotes around a cell that holds the separator."
                    : "Complete it, or export the file again if it was cut short.");
      }
      for (int cell : unnamedCells) {
        if (found[cell] != null) {
          return "cell %d holds '%s' but has no name in the header. Name it there, or as _c%d in rename or columns."
              .formatted(cell + 1, found[cell], cell);
        }
      }
      if (repeatsHeader(found)) {
        return "the row repeats the header. Remove it, or leave it out with where.";
      }
      if (last && source.options().totalsRow() && looksLikeTotals(record.filled())) {
        return TOTALS;
      }
      return null;
    }

    private boolean repeatsHeader(@Nullable String[] found) {
      for (int cell : cells) {
        if (cell >= found.length
            || (cell >= 0 && !header.names().get(cell).equalsIgnoreCase(found[cell]))) {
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

    private Row row(Cells record, @Nullable String fault) {
      return row(record, fault, record.text());
    }

    private Row row(Cells record, @Nullable String fault, String text) {
      @Nullable String[] found = record.cells();
      @Nullable Object[] values = new Object[cells.length + Scan.TEXT_NOTES.length()];
      for (int i = 0; i < cells.length; i++) {
        String cell =
            cells[i] < 0 ? partitionValue(i) : cells[i] < found.length ? found[cells[i]] : null;
        values[i] = Objects.equals(cell, source.options().nullValue()) ? null : cell;
      }
      int at = cells.length;
      values[at++] = source.extract();
      values[at++] = source.piece().file().path();
      values[at++] = record.line();
      values[at++] = text;
      values[at++] = fault;
      values[at] = fault != null && Arrays.stream(keyCells).anyMatch(i -> i >= found.length);
      return RowFactory.create(values);
    }

    private @Nullable String partitionValue(int column) {
      return source.piece().file().partitionValue(source.columns().get(column));
    }
  }
}
