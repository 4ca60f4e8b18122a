package dev.varve.internal.source.text;

import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.shape.ReadContext;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Cuts a large file for several tasks. Unlike Hadoop's splits, these know their line numbers. */
public final class Splitter {

  /** The encodings in which a byte that looks like a line end or a quote always is one. */
  private static final String BYTEWISE = "UTF-8|US-ASCII|ISO-8859-\\d+|windows-125\\d";

  /** Stray quotes hid that a cut lies inside a cell. */
  public static final class CutInsideQuotes extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private record LinesAndQuotes(long lines, long quotes) implements Serializable {}

  private Splitter() {}

  /** Runs a read that may cut files, and if it cut inside a cell, one that may not. */
  public static <T> T retryingUncut(Function<Boolean, T> read) {
    try {
      return read.apply(true);
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (ExceptionUtils.indexOfType(e, CutInsideQuotes.class) < 0) {
        throw e;
      }
      return read.apply(false);
    }
  }

  /** Cuts at line ends that have an even number of quotes before them. */
  public static List<FileSplit> split(ReadContext reading, FileSplit whole, char quote) {
    long step = SplitTask.bytesPerTask(reading, whole.size());
    if (whole.size() < 2 * step
        || !reading.mayCut()
        || !Charset.forName(whole.encoding()).name().matches(BYTEWISE)
        || Compression.codec(whole.file(), reading.hadoop()) != null) {
      return List.of(whole);
    }
    List<SplitTask<LinesAndQuotes>> blocks = new ArrayList<>();
    for (long start = 0, end; start < whole.end(); start = end) {
      end =
          start + step * 3 / 2 > whole.end() ? whole.end() : lineEnd(reading, whole, start + step);
      blocks.add(
          new SplitTask<>(whole.part(start, end, 0), in -> List.of(count(in, quote)).iterator()));
    }
    List<LinesAndQuotes> counts = SplitTask.collect(reading, blocks);
    List<FileSplit> splits = new ArrayList<>();
    FileSplit rest = whole;
    long lines = 0;
    long quotes = 0;
    for (int i = 0; i < blocks.size() - 1; i++) {
      lines += counts.get(i).lines();
      quotes += counts.get(i).quotes();
      if (quotes % 2 == 0) {
        long cut = blocks.get(i).split().end();
        splits.add(whole.part(rest.start(), cut, rest.linesBefore()));
        rest = whole.part(cut, whole.end(), lines);
      }
    }
    splits.add(rest);
    return splits;
  }

  /** The position after the first line feed from {@code from} on. */
  private static long lineEnd(ReadContext reading, FileSplit whole, long from) {
    FileSplit rest = whole.part(from, whole.end(), 0);
    try (InputStream in = new BufferedInputStream(rest.open(reading.hadoop()))) {
      long end = from;
      for (int read = 0; read != '\n' && end < whole.end(); end++) {
        read = in.read();
      }
      return end;
    } catch (IOException e) {
      throw ReadFailures.unreadable(whole.file().path(), e);
    }
  }

  /** Counting bytes is many times as fast as parsing them. */
  private static LinesAndQuotes count(InputStream in, char quote) throws IOException {
    long lines = 0;
    long quotes = 0;
    byte before = 0;
    byte[] bytes = new byte[1 << 16];
    for (int length = in.read(bytes); length >= 0; length = in.read(bytes)) {
      for (int i = 0; i < length; before = bytes[i++]) {
        if (bytes[i] == quote) {
          quotes++;
        } else if (bytes[i] == '\r' || (bytes[i] == '\n' && before != '\r')) {
          lines++;
        }
      }
    }
    return new LinesAndQuotes(lines, quotes);
  }
}
