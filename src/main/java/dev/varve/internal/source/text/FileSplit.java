package dev.varve.internal.source.text;

import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.ReadFailures;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;

/** Whole lines of a text file, from byte {@code start} up to {@code end}, for one task to read. */
public record FileSplit(DataFile file, String encoding, long start, long end, long linesBefore)
    implements Serializable {

  public static FileSplit whole(DataFile file, String encoding) {
    return new FileSplit(file, encoding, 0, file.size(), 0);
  }

  public boolean endsFile() {
    return end == file.size();
  }

  public Lines lines(Configuration hadoop) {
    return new Lines(this, open(hadoop));
  }

  public RefusedException refusal(long line, String why) {
    return new RefusedException("%s, line %d: %s".formatted(file.path(), line, why));
  }

  long size() {
    return end - start;
  }

  FileSplit part(long from, long to, long linesAbove) {
    return new FileSplit(file, encoding, from, to, linesAbove);
  }

  /** The split's bytes, unpacked. */
  @SuppressWarnings("deprecation") // The builder is newer than the library in Spark 3.5.0.
  InputStream open(Configuration hadoop) {
    FSDataInputStream bytes = null;
    try {
      bytes = file.open(hadoop);
      if (start > 0 && start < file.size()) {
        bytes.seek(start);
      }
      return Compression.unpacked(file, new BoundedInputStream(bytes, size()), hadoop);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(bytes);
      throw ReadFailures.unreadable(file.path(), e);
    }
  }
}
