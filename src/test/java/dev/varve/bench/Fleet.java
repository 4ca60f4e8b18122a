package dev.varve.bench;

import dev.varve.cli.CommandLine;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** The nightly load of many small dimensions. Both sides get the same number of threads. */
record Fleet(Stage stage, int dimensions, Race race) {

  private static final int THREADS = 4;
  private static final int CHECK_EVERY = 10;

  void run() {
    Feed feed = stage.feed();
    LocalDate date = stage.snapshot(1);
    Side varve = stage.side(new VarveLoader(stage.spark()), 1);
    Side textbook = stage.side(new Textbook(stage.spark(), false), 1);
    race.run(
        "%d dimensions of %,d members, %d at once"
            .formatted(dimensions, stage.members().count(), THREADS),
        multiplied(varve).running(folder -> oneCommand(folder, feed, date)),
        multiplied(textbook));
  }

  private Side multiplied(Side one) {
    return new Side(
        one.name(),
        folder -> folders(folder, 1).forEach(one.prepare()),
        folder -> inParallel(one, folders(folder, 1)),
        folder -> folders(folder, CHECK_EVERY).forEach(one.check()));
  }

  private List<Path> folders(Path parent, int step) {
    return IntStream.iterate(0, i -> i < dimensions, i -> i + step)
        .mapToObj(i -> parent.resolve("dimension_" + i))
        .toList();
  }

  private static void inParallel(Side side, List<Path> folders) {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      folders.stream()
          .map(folder -> CompletableFuture.runAsync(() -> side.run().accept(folder), threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdown();
    }
  }

  private void oneCommand(Path parent, Feed feed, LocalDate date) {
    List<String> words =
        new ArrayList<>(List.of("load", "--as-of", date.toString(), "--parallel", "" + THREADS));
    folders(parent, 1).forEach(it -> words.add(VarveLoader.snapshotJob(it, feed).toString()));
    PrintStream out =
        new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
    int status = CommandLine.run(stage.spark(), out, System.err, words.toArray(String[]::new));
    Fingerprint.require(VarveLoader.NAME, "exit status " + status, "exit status 0");
  }
}
