package dev.varve.internal.source.files;

import dev.varve.internal.text.BaseFolder;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file as it was listed.
 *
 * @param partition the values of the {@code name=value} folders between the source's path and it
 */
public record DataFile(String path, long size, long modified, Map<String, String> partition)
    implements Serializable {

  public static Input input(Input.Kind kind, String name, Instant asOf, List<DataFile> files) {
    long size = files.stream().mapToLong(DataFile::size).sum();
    long modified = files.stream().mapToLong(DataFile::modified).max().orElse(0);
    return new Input(kind, name, asOf, size, modified, null, null, null);
  }

  /** Some object stores give milliseconds in a listing, and only seconds for a single file. */
  public static boolean sameTime(long one, long other) {
    return one == other || one == other - other % 1000 || other == one - one % 1000;
  }

  public static RefusedException changed(String name) {
    return new RefusedException(
        name
            + " changed during the load, so it is not ready. Run again once it is completely written.");
  }

  public Path location() {
    return new Path(path);
  }

  /** The path in the URI by which Spark names the file. */
  public String uriPath(Configuration hadoop) {
    try {
      return location().getFileSystem(hadoop).makeQualified(location()).toUri().getPath();
    } catch (IOException e) {
      throw ReadFailures.unreadable(path, e);
    }
  }

  public FSDataInputStream open(Configuration hadoop) throws IOException {
    return BaseFolder.plainFiles(location(), hadoop).open(location());
  }

  public @Nullable String partitionValue(String column) {
    for (Map.Entry<String, String> folder : partition.entrySet()) {
      if (folder.getKey().equalsIgnoreCase(column) && !folder.getValue().isEmpty()) {
        return folder.getValue();
      }
    }
    return null;
  }

  public void requireUnchanged(Configuration hadoop) {
    try {
      FileStatus now = location().getFileSystem(hadoop).getFileStatus(location());
      if (now.getLen() != size || !sameTime(now.getModificationTime(), modified)) {
        throw changed(path);
      }
    } catch (FileNotFoundException e) {
      throw changed(path);
    } catch (IOException e) {
      throw ReadFailures.unreadable(path, e);
    }
  }
}
