package dev.varve.internal.source.csv;

import dev.varve.internal.source.csv.CsvRecords.Parsed;
import dev.varve.internal.source.csv.CsvRecords.Quotes;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.text.TidyText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Splits the rows of a database's dump, in which the spelling of a cell tells null from text.
 * univocity does not say whether a cell was quoted, and knows escapes only inside quotes.
 */
record DumpCells(TextOptions options, String separator) {

  private static final String ESCAPES = "0bfnrtvZ";
  private static final String ESCAPED = "\0\b\f\n\r\t\13\32";

  static boolean areAskedFor(TextOptions options) {
    return options.exact() || options.backslashed();
  }

  Parsed parse(String text) {
    List<@Nullable String> cells = new ArrayList<>();
    for (int start = 0, end; start <= text.length(); start = end + separator.length()) {
      StringBuilder value = new StringBuilder();
      boolean quoted = start < text.length() && text.charAt(start) == options.quote();
      end = quoted ? readQuoted(text, start + 1, value) : readBare(text, start, value);
      if (end < 0 || !endsCell(text, end)) {
        return new Parsed(end < 0 ? Quotes.OPEN : Quotes.BROKEN, cells);
      }
      boolean isNull = !quoted && isNull(text.substring(start, end));
      cells.add(isNull ? null : kept(value.toString()));
    }
    return new Parsed(Quotes.CLOSED, cells);
  }

  /** The position after the closing quote, or -1 if there is none. */
  private int readQuoted(String text, int from, StringBuilder value) {
    for (int at = from; at < text.length(); at++) {
      boolean escapes =
          text.charAt(at) == options.escape()
              && at + 1 < text.length()
              && (text.charAt(at + 1) == options.quote()
                  || text.charAt(at + 1) == options.escape());
      if (!escapes && text.charAt(at) == options.quote()) {
        return at + 1;
      }
      at += escapes ? 1 : 0;
      value.append(text.charAt(at));
    }
    return -1;
  }

  /** The position of the cell's end, or -1 if the line's end is escaped. */
  private int readBare(String text, int from, StringBuilder value) {
    int at = from;
    for (; !endsCell(text, at); at++) {
      char next = text.charAt(at);
      if (next == '\\' && options.backslashed()) {
        if (++at == text.length()) {
          return -1;
        }
        int known = ESCAPES.indexOf(text.charAt(at));
        next = known < 0 ? text.charAt(at) : ESCAPED.charAt(known);
      }
      value.append(next);
    }
    return at;
  }

  private boolean endsCell(String text, int at) {
    return at == text.length() || text.startsWith(separator, at);
  }

  private boolean isNull(String written) {
    String spelling = options.backslashed() ? "\\N" : "";
    return Objects.requireNonNullElse(options.nullValue(), spelling).equals(kept(written));
  }

  private @Nullable String kept(String cell) {
    return options.exact() || options.asWritten() ? cell : TidyText.of(cell);
  }
}
