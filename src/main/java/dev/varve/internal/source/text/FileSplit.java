package dev.varve.internal.source.text;

import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.scan.ReadContext;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;

/** Whole lines of a text file, from byte {@code start} up to {@code end}, for one task to read. */
public record FileSplit(DataFile file, long start, long end, long linesBefore)
    implements Serializable {

  /** Stray quotes hid that a cut lies inside a cell. The file has to be read in one piece. */
  public static final class CutInsideQuotes extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private record Counted(long lines, long quotes) implements Serializable {}

  /** Counts a piece's line ends and quotes, which is many times as fast as parsing it. */
  private record Count(FileSplit piece, char quote) implements TextScan.Task<Counted> {

    @Override
    public Iterator<Counted> read(InputStream in) throws IOException {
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
      return List.of(new Counted(lines, quotes)).iterator();
    }
  }

  public static FileSplit whole(DataFile file) {
    return new FileSplit(file, 0, file.size(), 0);
  }

  /** Cuts a large file at line ends that have an even number of quotes before them. */
  public static List<FileSplit> cut(
      ReadContext reading, DataFile file, TextOptions options, char quote) {
    long step = TextScan.taskBytes(reading, file.size());
    boolean bytewise =
        options.charset().equals(StandardCharsets.UTF_8)
            || options.charset().name().matches("US-ASCII|ISO-8859-\\d+|windows-125\\d");
    if (file.size() < 2 * step
        || !reading.mayCut()
        || !bytewise
        || Compression.of(file, reading.hadoop()).isPresent()) {
      return List.of(whole(file));
    }
    List<FileSplit> even = atLineEnds(file, step, reading.hadoop());
    List<Counted> tallies =
        TextScan.collect(reading, even.stream().map(it -> new Count(it, quote)).toList());
    List<FileSplit> pieces = new ArrayList<>();
    FileSplit rest = whole(file);
    long lines = 0;
    long quotes = 0;
    for (int i = 0; i < even.size() - 1; i++) {
      lines += tallies.get(i).lines();
      quotes += tallies.get(i).quotes();
      if (quotes % 2 == 0) {
        pieces.add(new FileSplit(file, rest.start(), even.get(i).end(), rest.linesBefore()));
        rest = new FileSplit(file, even.get(i).end(), file.size(), lines);
      }
    }
    pieces.add(rest);
    return pieces;
  }

  private static List<FileSplit> atLineEnds(DataFile file, long step, Configuration hadoop) {
    List<FileSplit> pieces = new ArrayList<>();
    long start = 0;
    while (start < file.size()) {
      long end = start + step * 3 / 2 > file.size() ? file.size() : start + step;
      try (InputStream in =
          new BufferedInputStream(new FileSplit(file, end, file.size(), 0).open(hadoop))) {
        for (int read = 0; read != '\n' && end < file.size(); end++) {
          read = in.read();
        }
      } catch (IOException e) {
        throw ReadFailures.unreadable(file.path(), e);
      }
      pieces.add(new FileSplit(file, start, end, 0));
      start = end;
    }
    return pieces;
  }

  long size() {
    return end - start;
  }

  boolean isLast() {
    return end == file.size();
  }

  /** The piece's bytes, unpacked. */
  InputStream open(Configuration hadoop) {
    try {
      return unpacked(hadoop);
    } catch (IOException | RuntimeException e) {
      throw ReadFailures.unreadable(file.path(), e);
    }
  }

  @SuppressWarnings("deprecation") // The builder is newer than the library in Spark 3.5.0.
  private InputStream unpacked(Configuration hadoop) throws IOException {
    if (Compression.isCutToNothing(file)) {
      throw new EOFException("it has no bytes, unlike a compressed empty file");
    }
    Optional<Compression> compression = Compression.of(file, hadoop);
    // Hadoop's local checksums fail on a colon in the name, and on a file that was mended by hand.
    FileSystem files = file.location().getFileSystem(hadoop);
    FSDataInputStream bytes =
        (files instanceof LocalFileSystem local ? local.getRaw() : files).open(file.location());
    try {
      if (compression.isPresent()) {
        return compression.get().open(bytes);
      }
      if (start > 0 && start < file.size()) {
        bytes.seek(start);
      }
      return new BoundedInputStream(bytes, size());
    } catch (IOException | RuntimeException e) {
      bytes.close();
      throw e;
    }
  }
}
