package dev.varve.internal.text;

import dev.varve.model.InvalidJobException;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Where relative paths start. Paths are plain text, never URL-escaped, and one with no scheme lies
 * on Hadoop's default file system.
 */
public record BaseFolder(String path) {

  private static final Pattern ABSOLUTE = Pattern.compile("/|[A-Za-z][A-Za-z0-9+.-]*:/");
  private static final Pattern WITH_PASSWORD = Pattern.compile("[^/]*://[^/@:]*:(?!\\d*/)[^@]*@");

  /** The working folder of this process, spelled so that Spark finds it whatever its default. */
  public static BaseFolder working(Configuration hadoop) {
    FileSystem local = Uncheck.apply(FileSystem::getLocal, hadoop);
    return new BaseFolder(spell(local.getWorkingDirectory(), hadoop));
  }

  /** A qualified path as text, with no {@code file:} where that is the default anyway. */
  public static String spell(Path qualified, Configuration hadoop) {
    boolean local =
        "file".equals(qualified.toUri().getScheme())
            && "file".equals(FileSystem.getDefaultUri(hadoop).getScheme());
    return local ? qualified.toUri().getPath() : qualified.toString();
  }

  /** The absolute form of {@code other}, with no dot segments and no trailing slash. */
  public String resolve(String other) {
    if (WITH_PASSWORD.matcher(other).lookingAt()) {
      throw new InvalidJobException(
          "A path may not hold a password, because the ledger records paths. Give credentials in"
              + " Hadoop's configuration.");
    }
    String absolute;
    if (ABSOLUTE.matcher(other).lookingAt()) {
      absolute = other;
    } else if (other.startsWith("~/")) {
      absolute = "file:" + System.getProperty("user.home") + other.substring(1);
    } else {
      absolute = path + (path.endsWith("/") ? "" : "/") + other;
    }
    try {
      // Hadoop leaves a slash behind a final dot segment; the second pass drops it.
      return new Path(new Path(absolute).toString()).toString();
    } catch (IllegalArgumentException e) {
      throw new InvalidJobException(Secrets.redact("\"%s\" is not a path.".formatted(other)));
    }
  }

  /**
   * A path's file system, without the checksums of Hadoop's local one. Those fail on a colon in a
   * name and on a file that was edited by hand, and leave a second file beside each.
   */
  public static FileSystem plainFiles(Path path, Configuration hadoop) throws IOException {
    FileSystem files = path.getFileSystem(hadoop);
    return files instanceof LocalFileSystem local ? local.getRaw() : files;
  }
}
