package dev.varve.source;

import dev.varve.job.Names;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * The numbered lines of a text file. Unlike BufferedReader it keeps each line's end, which inside
 * quotes is data, and it has a limit on length.
 */
final class Lines implements AutoCloseable {

  /** The most characters in a row, and so in a cell. */
  static final int MAX_LENGTH = 16_000_000;

  /** What the decoder puts for bytes that it rejects. Unicode keeps it for such private use. */
  private static final char UNDECODED = '\uffff';

  record Line(long number, String text, String end) {}

  private final String file;
  private final boolean endsFile;
  private final Charset charset;
  private final Reader reader;
  private final Deque<Line> unread = new ArrayDeque<>();
  private final char[] buffer = new char[1 << 15];
  private int position;
  private int limit;
  private long count;

  private Lines(Piece piece, InputStream bytes, Charset charset) {
    this.file = piece.file().path();
    this.endsFile = piece.isLast();
    this.count = piece.linesBefore();
    this.charset = charset;
    // Marking bad bytes, where reporting them would fail a whole buffer, tells which line has them.
    this.reader =
        new InputStreamReader(
            bytes,
            charset
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(String.valueOf(UNDECODED)));
  }

  static Lines open(Piece piece, Charset charset, Configuration hadoop) {
    try {
      return new Lines(piece, piece.open(hadoop), charset);
    } catch (IOException | RuntimeException e) {
      throw ReadFailures.unreadable(piece.file().path(), e);
    }
  }

  @Nullable Line next() {
    if (!unread.isEmpty()) {
      return unread.pop();
    }
    if (!fill()) {
      return null;
    }
    count++;
    String text = upToBreak();
    if (position == limit) {
      StringBuilder whole = new StringBuilder(text);
      while (position == limit && fill()) {
        if (whole.append(upToBreak()).length() > MAX_LENGTH) {
          throw tooLong(count);
        }
      }
      text = whole.toString();
    }
    if (text.indexOf(UNDECODED) >= 0) {
      throw new RefusedException(
          "%s, line %d: the bytes are not %s. Save the file as UTF-8, or name its encoding in the source's options, such as encoding: windows-1252 or UTF-16."
              .formatted(file, count, charset.name()));
    }
    String end = skip('\r') ? (skip('\n') ? "\r\n" : "\r") : (skip('\n') ? "\n" : "");
    // A byte order mark also starts later lines, where files were joined.
    return new Line(count, text.startsWith("\ufeff") ? text.substring(1) : text, end);
  }

  /** Makes {@link #next} give these lines again. */
  void unread(List<Line> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      unread.push(lines.get(i));
    }
  }

  /** Whether these lines run to the end of their file. */
  boolean endsFile() {
    return endsFile;
  }

  /** The remaining lines, for a parser that does not go by lines. */
  Reader asReader() {
    return new Reader() {
      private CharBuffer rest = CharBuffer.wrap("");

      @Override
      public int read(char[] into, int offset, int length) {
        if (!rest.hasRemaining()) {
          Line line = next();
          if (line == null) {
            return -1;
          }
          rest = CharBuffer.wrap(line.text() + "\n");
        }
        int taken = Math.min(length, rest.remaining());
        rest.get(into, offset, taken);
        return taken;
      }

      @Override
      public void close() {}
    };
  }

  RefusedException tooWide() {
    return new RefusedException(
        "%s, line %d: the row has more than the limit of %d columns. Check the source's format and sep option."
            .formatted(file, count, Names.MAX_COLUMNS));
  }

  private RefusedException tooLong(long line) {
    return new RefusedException(
        "%s, line %d: the row is longer than the limit of %d characters. Check the source's format, or use Parquet for values this large."
            .formatted(file, line, MAX_LENGTH));
  }

  private String upToBreak() {
    int start = position;
    while (position < limit && buffer[position] != '\n' && buffer[position] != '\r') {
      position++;
    }
    return new String(buffer, start, position - start);
  }

  private boolean skip(char wanted) {
    boolean found = fill() && buffer[position] == wanted;
    position += found ? 1 : 0;
    return found;
  }

  /** Whether there is a character at {@code position}. */
  private boolean fill() {
    if (position == limit) {
      try {
        limit = Math.max(0, reader.read(buffer));
        position = 0;
      } catch (IOException e) {
        throw ReadFailures.unreadable(file, e);
      }
    }
    return position < limit;
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException e) {
      throw ReadFailures.unreadable(file, e);
    }
  }
}
