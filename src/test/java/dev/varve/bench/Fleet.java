package dev.varve.bench;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The nightly load of many small dimensions. Each side is a process of its own, or the first would
 * warm up the JVM for the others.
 */
record Fleet(Stage stage, int dimensions, Race race) {

  private static final int THREADS = 4;
  private static final int CHECK_EVERY = 10;

  void run() {
    Feed feed = stage.feed();
    LocalDate date = stage.snapshot(1);
    Side varve = stage.side(new VarveLoader(stage.spark()), 1);
    Side textbook = stage.side(new Textbook(stage.spark(), false), 1);
    Processes.prepareLauncher();
    race.run(
        "Whole process, %d dimensions of %,d members, %d at once"
            .formatted(dimensions, stage.members().count(), THREADS),
        multiplied(varve, all -> Processes.varve(all, feed, date, THREADS)),
        multiplied(textbook, all -> Processes.textbook(all, feed, date, 1))
            .named("textbook in a loop"),
        multiplied(textbook, all -> Processes.textbook(all, feed, date, THREADS))
            .named("textbook on " + THREADS + " threads"));
  }

  private Side multiplied(Side one, Consumer<List<Path>> run) {
    return new Side(
        one.name(),
        folder -> folders(folder, 1).forEach(one.prepare()),
        folder -> run.accept(folders(folder, 1)),
        folder -> folders(folder, CHECK_EVERY).forEach(one.check()));
  }

  private List<Path> folders(Path parent, int step) {
    return IntStream.iterate(0, i -> i < dimensions, i -> i + step)
        .mapToObj(i -> parent.resolve("dimension_" + i))
        .toList();
  }
}
