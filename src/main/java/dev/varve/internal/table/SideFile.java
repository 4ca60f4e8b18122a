package dev.varve.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * A small file in a table's folder that only saves time, and so may be deleted at any time.
 *
 * @param name starts with an underscore, so that Delta and its readers pass over it
 */
public record SideFile(CommitLog log, String name) {

  /** Its text, unless that cannot be had. */
  public Optional<String> read() {
    try (InputStream in = log.files().open(new Path(log.table(), name))) {
      return Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  public void write(String text) {
    try (OutputStream out = log.files().create(new Path(log.table(), name), true)) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
