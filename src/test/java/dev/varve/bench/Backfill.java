package dev.varve.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Many small snapshots into a new table: one load of Varve's, or one MERGE for each. */
record Backfill(SparkSession spark, Settings settings, Scratch scratch, Race race) {

  private static final int DAYS = 87;
  private static final LocalDate FIRST_REAL = LocalDate.of(2023, 4, 13);

  void run() {
    int days = settings.scaled(DAYS, 3);
    settings.snapshots().ifPresentOrElse(folder -> real(folder, days), () -> madeUp(days));
  }

  private void real(Path all, int days) {
    List<LocalDate> dates =
        Scratch.files(all).stream()
            .map(file -> file.getFileName().toString())
            .filter(name -> name.endsWith(".csv"))
            .map(name -> LocalDate.parse(name.replace(".csv", "")))
            .filter(date -> !date.isBefore(FIRST_REAL))
            .limit(days)
            .toList();
    Path first = all.resolve(FIRST_REAL + ".csv");
    Feed feed =
        new Feed(
            all,
            "csv",
            List.of("Symbol"),
            spark.read().option("header", true).csv(first.toString()).schema());
    race("S&P 500", feed, dates);
  }

  private void madeUp(int days) {
    Stage stage = new Stage(spark, scratch, new Members(500, Members.Variant.CSV));
    race("made-up", stage.feed(), IntStream.range(0, days).mapToObj(stage::snapshot).toList());
  }

  private void race(String origin, Feed all, List<LocalDate> dates) {
    Path chosen =
        scratch.kept(
            "backfill/%s-%d".formatted(origin.replaceAll("\\W", ""), dates.size()),
            folder -> dates.forEach(date -> copy(all.path(date), folder)));
    Feed feed = new Feed(chosen, all.format(), all.key(), all.schema());
    Textbook textbook = new Textbook(spark, true);
    List<String> results = new ArrayList<>();
    race.run(
        "Backfill of %d %s snapshots".formatted(dates.size(), origin),
        new Side(
            VarveLoader.NAME,
            folder -> {},
            folder -> new VarveLoader(spark).of(VarveLoader.snapshotJob(folder, feed)).load(),
            folder -> results.add(fingerprint(folder, feed))),
        new Side(
            Textbook.NAME,
            folder -> {},
            folder -> {
              textbook.create(folder, feed, dates.get(0));
              dates.stream().skip(1).forEach(date -> textbook.load(folder, feed, date));
            },
            folder ->
                Fingerprint.require(Textbook.NAME, fingerprint(folder, feed), results.get(0))));
  }

  private static void copy(Path snapshot, Path folder) {
    Path copy = folder.resolve(snapshot.getFileName());
    if (Files.isDirectory(snapshot)) {
      Scratch.copy(snapshot, copy);
    } else {
      Scratch.io(() -> Files.createDirectories(folder));
      Scratch.io(() -> Files.copy(snapshot, copy));
    }
  }

  private String fingerprint(Path folder, Feed feed) {
    return Fingerprint.ofVersions(
        spark.read().format("delta").load(Loader.table(folder).toString()), feed);
  }
}
