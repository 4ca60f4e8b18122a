package dev.varve.internal.source.text;

import dev.varve.internal.source.files.ReadFailures;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The numbered lines of a split, strictly decoded. A {@code BufferedReader} would drop the line
 * ends, take a line of any length, and fail on a bad byte before it got to that byte's line.
 */
public final class Lines implements AutoCloseable {

  /** The most characters in a row, and so in a cell. */
  public static final int MAX_LENGTH = 16_000_000;

  /** A line, and its end, which inside quotes is data. */
  public record TextLine(long number, String text, String end) implements Serializable {}

  private final FileSplit split;
  private final InputStream in;
  private final CharsetDecoder decoder;
  private final ByteBuffer bytes = ByteBuffer.allocate(1 << 15);
  private final CharBuffer chars = CharBuffer.allocate(1 << 15).flip();
  private final Deque<TextLine> unread = new ArrayDeque<>();
  private long count;

  public Lines(FileSplit split, InputStream in) {
    this.split = split;
    this.in = in;
    this.decoder = Charset.forName(split.encoding()).newDecoder();
    this.count = split.linesBefore();
  }

  public FileSplit split() {
    return split;
  }

  public @Nullable TextLine next() {
    return !unread.isEmpty() ? unread.pop() : hasChars() ? read() : null;
  }

  /** The next lines, which {@link #next} will still give. */
  public List<TextLine> peek(int most) {
    List<TextLine> lines =
        Stream.generate(this::next).limit(most).takeWhile(Objects::nonNull).toList();
    unread(lines);
    return lines;
  }

  /** Makes {@link #next} give these lines again. */
  public void unread(List<TextLine> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      unread.push(lines.get(i));
    }
  }

  /** Passes over the lines up to and including this one. */
  public void skipThrough(long number) {
    while (peek(1).stream().anyMatch(it -> it.number() <= number)) {
      next();
    }
  }

  private TextLine read() {
    StringBuilder text = new StringBuilder();
    char[] buffer = chars.array();
    do {
      int end = chars.position();
      while (end < chars.limit() && buffer[end] != '\n' && buffer[end] != '\r') {
        end++;
      }
      text.append(buffer, chars.position(), end - chars.position());
      chars.position(end);
      if (text.length() > MAX_LENGTH) {
        throw split.refusal(
            count + 1,
            "the row is longer than the limit of %d characters. Check the source's format, or use Parquet for values this large."
                .formatted(MAX_LENGTH));
      }
    } while (!chars.hasRemaining() && hasChars());
    // A byte order mark also starts later lines, where files were joined.
    int start = !text.isEmpty() && text.charAt(0) == '\ufeff' ? 1 : 0;
    return new TextLine(++count, text.substring(start), take('\r') + take('\n'));
  }

  private String take(char wanted) {
    boolean found = hasChars() && chars.get(chars.position()) == wanted;
    return found ? String.valueOf(chars.get()) : "";
  }

  /** Decodes more if need be. A bad byte fails only once all that precedes it has been read. */
  private boolean hasChars() {
    if (chars.hasRemaining()) {
      return true;
    }
    try {
      int got = in.readNBytes(bytes.array(), bytes.position(), bytes.remaining());
      bytes.position(bytes.position() + got);
    } catch (IOException | RuntimeException e) { // Some decompressors throw unchecked ones.
      throw ReadFailures.unreadable(split.file().path(), e);
    }
    boolean atEnd = bytes.hasRemaining();
    boolean stuck = decoder.decode(bytes.flip(), chars.clear(), atEnd).isError();
    bytes.compact();
    if (!chars.flip().hasRemaining() && stuck) {
      throw split.refusal(
          count + 1,
          "the bytes are not %s. Save the file as UTF-8, or name its encoding, such as windows-1252 or UTF-16: in options for a job's source, and otherwise with --option encoding=NAME."
              .formatted(decoder.charset()));
    }
    return chars.hasRemaining() || (!atEnd && hasChars());
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(in);
  }
}
