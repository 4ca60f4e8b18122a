package dev.varve.cli.output;

import dev.varve.internal.text.Wording;
import dev.varve.job.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** The ways to print rows. None holds more than one partition in memory. */
public enum RowFormat {
  TABLE {
    @Override
    public void print(Dataset<Row> rows, CellText values, Console console) {
      List<String> columns = Arrays.stream(rows.columns()).filter(RowFormat::isForPeople).toList();
      List<Row> first = rows.takeAsList(TABLE_ROWS + 1);
      TextTable table = new TextTable(columns);
      for (Row row : first.subList(0, Math.min(first.size(), TABLE_ROWS))) {
        List<@Nullable String> cells = new ArrayList<>();
        for (String column : columns) {
          Object value = row.get(row.fieldIndex(column));
          cells.add(value == null ? null : values.brief(value));
        }
        table.add(cells);
      }
      console.result(table.toString());
      if (first.isEmpty()) {
        console.message("No version matches.");
      } else if (first.size() > TABLE_ROWS) {
        console.message(
            "These are the first %s rows. --key and --at narrow them; --format csv or json prints all."
                .formatted(TABLE_ROWS));
      }
    }
  },

  CSV {
    @Override
    public void print(Dataset<Row> rows, CellText values, Console console) {
      AtomicLong defused = new AtomicLong();
      Function<String, String> cell =
          text -> {
            if (!Formulas.couldCall(text)) {
              return quoted(text);
            }
            defused.incrementAndGet();
            return quoted("'" + text);
          };
      console.result(Arrays.stream(rows.columns()).map(cell).collect(Collectors.joining(",")));
      stream(
          rows,
          console,
          row ->
              IntStream.range(0, row.size())
                  .mapToObj(i -> row.isNullAt(i) ? "" : cell.apply(values.text(row.get(i))))
                  .collect(Collectors.joining(",")));
      if (defused.get() > 0) {
        console.message(
            "%s could call a function in a spreadsheet, and got a leading '. JSON alters no value."
                .formatted(Wording.count(defused.get(), "cell")));
      }
    }
  },

  JSON {
    @Override
    public void print(Dataset<Row> rows, CellText values, Console console) {
      stream(rows, console, values::json);
    }
  };

  private static final int TABLE_ROWS = 100;
  private static final int ROWS_PER_FLUSH = 1000;

  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\t\r\n]|\\A\\s|\\s\\z|\\A\\z");

  public abstract void print(Dataset<Row> rows, CellText values, Console console);

  /** Whether a column is more than Varve's own bookkeeping. */
  static boolean isForPeople(String column) {
    return !List.of(Layout.HASH, Layout.LOAD_ID, Layout.TRUE_START).contains(column);
  }

  private static void stream(Dataset<Row> rows, Console console, Function<Row, String> line) {
    Iterator<Row> all = rows.toLocalIterator();
    for (long printed = 1; all.hasNext(); printed++) {
      console.out().println(line.apply(all.next()));
      if (printed % ROWS_PER_FLUSH == 0) {
        console.checkWritten();
      }
    }
  }

  private static String quoted(String text) {
    return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }
}
