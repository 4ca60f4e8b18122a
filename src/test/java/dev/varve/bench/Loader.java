package dev.varve.bench;

import java.nio.file.Path;
import java.time.LocalDate;

/** One way to keep a Type 2 dimension. Each keeps its table at {@code table(folder)}. */
interface Loader {

  String name();

  /** Makes the table from its first snapshot. */
  void create(Path folder, Feed feed, LocalDate date);

  /** Applies a later snapshot. */
  void load(Path folder, Feed feed, LocalDate date);

  static Path table(Path folder) {
    return folder.resolve("dimension");
  }
}
