package dev.varve.bench;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** The benchmark's folder: what is kept between runs, and copies that are used once. */
record Scratch(Path root) {

  /** What {@code make} puts at a path, made now unless an earlier run finished it. */
  Path kept(String name, Consumer<Path> make) {
    Path path = root.resolve("kept").resolve(name);
    Path finished = root.resolve("finished").resolve(name);
    if (!Files.exists(finished)) {
      System.err.println("preparing " + name);
      delete(path);
      make.accept(path);
      write(finished, "");
    }
    return path;
  }

  String keptText(String name, Supplier<String> make) {
    Path file = kept(name, path -> write(path, make.get()));
    return io(() -> Files.readString(file));
  }

  /** Has everything kept under {@code name} made again. */
  void forget(String name) {
    delete(root.resolve("finished").resolve(name));
  }

  /** A folder under a name never used before, since Delta caches a table's state by its path. */
  Path fresh() {
    return io(() -> Files.createDirectories(root.resolve("used/run-" + UUID.randomUUID())));
  }

  void deleteUsed() {
    delete(root.resolve("used"));
  }

  /** Parquet files are never written twice, so those are shared by hard links. */
  static void copy(Path from, Path to) {
    io(() -> Files.createDirectories(to));
    for (Path file : files(from)) {
      Path copy = to.resolve(from.relativize(file));
      io(() -> Files.createDirectories(copy.getParent()));
      boolean shared = file.toString().endsWith(".parquet");
      io(() -> shared ? Files.createLink(copy, file) : Files.copy(file, copy, COPY_ATTRIBUTES));
    }
  }

  static List<Path> files(Path folder) {
    return io(
        () -> {
          try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).sorted().toList();
          }
        });
  }

  static Path write(Path file, String text) {
    io(() -> Files.createDirectories(file.getParent()));
    return io(() -> Files.writeString(file, text));
  }

  private static void delete(Path path) {
    FileUtils.deleteQuietly(path.toFile());
  }

  interface Io<T> {
    T get() throws IOException;
  }

  static <T> T io(Io<T> work) {
    try {
      return work.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
