package dev.varve.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The files of a table's {@code _delta_log}, for what Delta's public API does not show. */
record LogFiles(CommitLog log) {

  private static final int DIGITS = 20;
  private static final Pattern VERSIONED = Pattern.compile("\\d{" + DIGITS + "}\\..+");

  /** The commits, checksums, checkpoints and compacted commits, by their first version. */
  NavigableMap<Long, List<Path>> byVersion() {
    NavigableMap<Long, List<Path>> files = new TreeMap<>();
    for (FileStatus file : log.list(log.folder())) {
      String name = file.getPath().getName();
      if (VERSIONED.matcher(name).matches()) {
        files
            .computeIfAbsent(Long.parseLong(name.substring(0, DIGITS)), any -> new ArrayList<>())
            .add(file.getPath());
      }
    }
    return files;
  }

  List<FileStatus> sidecars() {
    return log.list(new Path(log.folder(), "_sidecars"));
  }

  /** The paths of the files in one format, as Spark's reader takes them: escaped, not as globs. */
  static String[] forReader(Stream<Path> files, String format) {
    return files
        .filter(file -> file.getName().endsWith("." + format))
        .map(file -> file.toString().replaceAll("[{}\\[\\]*?\\\\]", "\\\\$0"))
        .toArray(String[]::new);
  }

  /** What follows the version in a file's name, such as ".json". */
  static String kind(Path file) {
    return file.getName().substring(DIGITS);
  }

  /** The first action in a file of JSON lines that passes a test. */
  Optional<JsonNode> find(Path file, Predicate<JsonNode> test) {
    return log.find(file, Long.MAX_VALUE, test);
  }

  void delete(Path file) {
    try {
      if (!log.files().delete(file, false) && log.files().exists(file)) {
        throw new IOException("Cannot delete " + file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
