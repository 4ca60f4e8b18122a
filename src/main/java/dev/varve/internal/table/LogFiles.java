package dev.varve.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The files of a table's {@code _delta_log}, for what Delta's public API does not show. */
record LogFiles(CommitLog log) {

  private static final int DIGITS = 20;
  private static final Pattern VERSIONED = Pattern.compile("\\d{" + DIGITS + "}\\..+");
  private static final ObjectMapper JSON = StoredJson.mapper();

  /** The commits, checksums, checkpoints and compacted commits, by their first version. */
  NavigableMap<Long, List<Path>> byVersion() {
    NavigableMap<Long, List<Path>> files = new TreeMap<>();
    for (FileStatus file : list(CommitLog.FOLDER)) {
      String name = file.getPath().getName();
      if (VERSIONED.matcher(name).matches()) {
        files
            .computeIfAbsent(Long.parseLong(name.substring(0, DIGITS)), any -> new ArrayList<>())
            .add(file.getPath());
      }
    }
    return files;
  }

  /** What a folder of the table holds, if it exists. */
  List<FileStatus> list(String folder) {
    try {
      return List.of(log.files().listStatus(new Path(log.table(), folder)));
    } catch (FileNotFoundException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What follows the version in a file's name, such as ".json". */
  static String kind(Path file) {
    return file.getName().substring(DIGITS);
  }

  /** The first action in a file of JSON lines that passes a test. */
  Optional<JsonNode> find(Path file, Predicate<JsonNode> test) {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(log.files().open(file), UTF_8))) {
      return lines.lines().map(LogFiles::parse).filter(test).findFirst();
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
