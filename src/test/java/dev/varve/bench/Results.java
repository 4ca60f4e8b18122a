package dev.varve.bench;

import static java.util.Comparator.comparingDouble;

import dev.varve.bench.Meter.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** The Markdown table on standard output. */
final class Results {

  private Results() {}

  static void printHeader(SparkSession spark, Settings settings) {
    System.out.printf(
        "Spark %s on %s, Java %s, median of %d. Jobs and megabytes are Varve's; what it read includes its shuffle.%n%n",
        spark.version(), spark.sparkContext().master(), Runtime.version(), settings.rounds());
    System.out.println(
        "| Case | Varve | Beside | Jobs | MB read | MB shuffled | MB written | MB to driver |");
    System.out.println("|---|--:|---|--:|--:|--:|--:|--:|");
  }

  static void printRow(String title, Map<String, List<Reading>> bySide) {
    List<String> names = List.copyOf(bySide.keySet());
    Reading varve = median(bySide.get(names.get(0)));
    List<String> others = new ArrayList<>();
    for (String name : names.subList(1, names.size())) {
      double seconds = median(bySide.get(name)).seconds();
      double ratio = seconds / varve.seconds();
      others.add(
          ratio >= 1
              ? "%s %.1f s: %.2f times as fast".formatted(name, seconds, ratio)
              : "%s %.1f s: %.2f times as long".formatted(name, seconds, 1 / ratio));
    }
    System.out.printf(
        "| %s | %.1f s | %s | %s |%n",
        title, varve.seconds(), String.join("<br>", others), work(varve));
  }

  static void printNote(String title, int count) {
    System.out.printf("| %s | %d | | | | | | |%n", title, count);
  }

  private static String work(Reading it) {
    // Another process's jobs cannot be seen from here.
    return it.jobs().isEmpty()
        ? " | | | | "
        : "%d | %.1f | %.1f | %.1f | %.1f"
            .formatted(
                it.jobs().size(),
                it.read() / 1e6,
                it.shuffled() / 1e6,
                it.written() / 1e6,
                it.returned() / 1e6);
  }

  /** Of an even number, the slower of the middle two. */
  private static Reading median(List<Reading> rounds) {
    return rounds.stream()
        .sorted(comparingDouble(Reading::seconds))
        .toList()
        .get(rounds.size() / 2);
  }
}
