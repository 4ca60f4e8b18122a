package dev.varve.internal.source.text;

import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.commons.io.input.ReaderInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.LineReader;
import org.jspecify.annotations.Nullable;

/** The numbered lines of a text file, split by Hadoop and strictly decoded one by one. */
public final class Lines implements AutoCloseable {

  /** The most characters in a row, and so in a cell. */
  public static final int MAX_LENGTH = 16_000_000;

  /** What that many characters can take in any encoding. */
  private static final int MAX_BYTES = 4 * MAX_LENGTH;

  /** A line, and its end, which inside quotes is data. */
  public record Line(long number, String text, String end) {}

  /** Hadoop's reader, made to tell which line end it took. */
  private static final class Splitter extends LineReader {

    private byte[] buffer = {};

    Splitter(InputStream bytes) {
      super(bytes);
    }

    @Override
    protected int fillBuffer(InputStream in, byte[] into, boolean inDelimiter) throws IOException {
      buffer = into;
      return in.readNBytes(into, 0, into.length);
    }

    String end(int length) {
      boolean feed = getBufferPosn() > 0 && buffer[getBufferPosn() - 1] == '\n';
      return length == 0 ? "" : length == 2 ? "\r\n" : feed ? "\n" : "\r";
    }
  }

  private final String file;
  private final boolean endsFile;
  private final Charset charset;
  private final Splitter splitter;
  private final CharsetDecoder decoder;
  private final Text bytes = new Text();
  private final Deque<Line> unread = new ArrayDeque<>();
  private long count;

  public Lines(FileSplit piece, InputStream in, Charset charset) {
    this.file = piece.file().path();
    this.endsFile = piece.isLast();
    this.count = piece.linesBefore();
    this.charset = charset;
    boolean splits = splitsAsBytes(charset);
    this.splitter = new Splitter(splits ? in : asUtf8(in, charset));
    this.decoder = (splits ? charset : StandardCharsets.UTF_8).newDecoder();
  }

  public static Lines open(FileSplit piece, Charset charset, Configuration hadoop) {
    return new Lines(piece, piece.open(hadoop), charset);
  }

  public @Nullable Line next() {
    if (!unread.isEmpty()) {
      return unread.pop();
    }
    int taken;
    String text;
    try {
      taken = splitter.readLine(bytes, MAX_BYTES, MAX_BYTES);
      text =
          taken >= MAX_BYTES
              ? null
              : decoder.decode(ByteBuffer.wrap(bytes.getBytes(), 0, bytes.getLength())).toString();
    } catch (CharacterCodingException e) {
      throw undecodable(e);
    } catch (IOException | RuntimeException e) { // Some decompressors throw unchecked ones.
      throw ReadFailures.unreadable(file, e);
    }
    if (taken == 0) {
      return null;
    }
    count++;
    if (text == null || text.length() > MAX_LENGTH) {
      throw tooLong();
    }
    // A byte order mark also starts later lines, where files were joined.
    return new Line(
        count,
        text.startsWith("\ufeff") ? text.substring(1) : text,
        splitter.end(taken - bytes.getLength()));
  }

  /** Makes {@link #next} give these lines again. */
  public void unread(List<Line> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      unread.push(lines.get(i));
    }
  }

  /** Whether these lines run to the end of their file. */
  public boolean endsFile() {
    return endsFile;
  }

  /** The remaining lines, for a parser that does not go by lines. */
  public Reader asReader() {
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

  public RefusedException tooWide() {
    return new RefusedException(
        "%s, line %d: the row has more than the limit of %d columns. Check the source's format and sep option."
            .formatted(file, count, ColumnNames.MAX_COLUMNS));
  }

  private RefusedException tooLong() {
    return new RefusedException(
        "%s, line %d: the row is longer than the limit of %d characters. Check the source's format, or use Parquet for values this large."
            .formatted(file, count, MAX_LENGTH));
  }

  private RefusedException undecodable(CharacterCodingException cause) {
    return new RefusedException(
        "%s, line %d%s: the bytes are not %s. Save the file as UTF-8, or name its encoding in the source's options, such as encoding: windows-1252 or UTF-16."
            .formatted(file, count + 1, splitsAsBytes(charset) ? "" : " or later", charset.name()),
        cause);
  }

  /** Whether line ends are the bytes that they are in ASCII, and a line decodes by itself. */
  private static boolean splitsAsBytes(Charset charset) {
    return new String(new byte[] {'\r', '\n'}, charset).equals("\r\n")
        && !charset.name().contains("2022");
  }

  @SuppressWarnings("deprecation") // The builder is newer than the library in some Spark 3.5s.
  private static InputStream asUtf8(InputStream in, Charset charset) {
    return new ReaderInputStream(
        new InputStreamReader(in, charset.newDecoder()), StandardCharsets.UTF_8);
  }

  @Override
  public void close() {
    try {
      splitter.close();
    } catch (IOException e) {
      throw ReadFailures.unreadable(file, e);
    }
  }
}
