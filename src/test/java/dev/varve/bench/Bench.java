package dev.varve.bench;

import static dev.varve.bench.Members.FIRST_DAY;

import dev.varve.bench.Members.Variant;
import dev.varve.internal.plan.compare.Comparison;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What each case sets against what. */
record Bench(SparkSession spark, Settings settings, Scratch scratch, Race race) {

  void daily() {
    besideBoth("1% changed", stage(1, Variant.PLAIN));
  }

  void csv() {
    besideBoth("1% changed, from CSV", stage(5, Variant.CSV));
  }

  void half() {
    besideHandTuned("50% changed", stage(2, Variant.HALF), 1);
  }

  void wide() {
    besideHandTuned("100 columns", stage(10, Variant.WIDE), 1);
  }

  void composite() {
    besideHandTuned("Composite text key", stage(5, Variant.COMPOSITE), 1);
  }

  void versions() {
    Stage stage = stage(5, Variant.VERSIONS);
    int day = Members.RESTLESS_DAYS + 1;
    race.run(
        title("Five closed versions each", stage),
        stage.side(varve(), day),
        stage(5, Variant.PLAIN).side(varve(), 1).named("Varve with none"),
        stage.side(new HandTuned(spark), day));
  }

  void first() {
    Stage stage = stage(1, Variant.PLAIN);
    Feed feed = stage.feed();
    String[] columns = feed.schema().fieldNames();
    race.run(
        title("First load", stage),
        stage.side(varve(), 0),
        new Side(
            "plain write",
            folder -> {},
            folder ->
                feed.read(spark, FIRST_DAY)
                    .write()
                    .format("delta")
                    .save(Loader.table(folder).toString()),
            folder ->
                Fingerprint.require(
                    "plain write",
                    Fingerprint.of(stage.table(folder), columns),
                    Fingerprint.of(feed.read(spark, FIRST_DAY), columns))));
  }

  void unchanged() {
    Stage stage = stage(1, Variant.PLAIN);
    Path original = stage.feed().path(stage.snapshot(0));
    LocalDate date = FIRST_DAY.plusDays(1);
    Feed again =
        stage.feed(
            scratch.kept(
                "unchanged/" + stage.members().name(),
                folder -> Scratch.copy(original, stage.feed(folder).path(date))));
    Side next = stage.side(varve(), 1);
    List<Integer> written = new ArrayList<>();
    race.run(
        title("Nothing changed", stage),
        next.running(folder -> varve().load(folder, again, date))
            .checking(
                stage.side(varve(), 0).check().andThen(it -> written.add(newDataFiles(next, it)))),
        new Side(
            "floor",
            next.prepare(),
            folder -> floor(again.read(spark, date), stage.table(folder), again.key()),
            folder -> {}));
    written.forEach(files -> Results.printNote("Nothing changed: data files written", files));
  }

  /** The least that any comparison must do: hash the source, and read the stored hashes. */
  private static void floor(Dataset<Row> source, Dataset<Row> table, List<String> key) {
    Fingerprint.of(source, source.columns());
    Fingerprint.of(
        table.where("is_current"),
        Stream.of(table.columns())
            .filter(name -> key.contains(name) || name.matches("_.*hash.*"))
            .toArray(String[]::new));
  }

  private int newDataFiles(Side side, Path folder) {
    Path before = scratch.fresh();
    side.prepare().accept(before);
    return dataFiles(folder).size() - dataFiles(before).size();
  }

  private static List<Path> dataFiles(Path folder) {
    Path table = Loader.table(folder);
    return Scratch.files(table).stream()
        .map(table::relativize)
        .filter(file -> !file.startsWith("_delta_log") && !file.toString().endsWith(".crc"))
        .toList();
  }

  void changes() {
    Stage stage = stage(1, Variant.PLAIN);
    race.run(
        title("%,d changes, a tenth late".formatted(stage.members().count() / 100), stage),
        loadingChanges(stage, stage.changes(), "null"),
        stage.side(varve(), 2).named("Varve's snapshot load"));
  }

  void partial() {
    Stage stage = stage(1, Variant.PLAIN);
    race.run(
        title("%,d partial changes, a tenth late".formatted(stage.members().count() / 100), stage),
        loadingChanges(stage, stage.patches(), "{nulls: all}"),
        loadingChanges(stage, stage.changes(), "null").named("Varve with whole rows"));
  }

  /** However the changes are sent, they must give the same history. */
  private Side loadingChanges(Stage stage, Path changes, String partial) {
    Feed feed = stage.feed();
    return stage
        .side(varve(), 2)
        .running(
            folder -> varve().of(VarveLoader.changesJob(folder, feed, changes, partial)).load())
        .checking(
            stage.holds(
                VarveLoader.NAME, "changes", () -> stage.members().historyWithChanges(spark)));
  }

  void timelines() {
    Stage stage = stage(1, Variant.PLAIN);
    race.run(
        title("Timelines, 1% restated", stage),
        new Restatement(stage).side(),
        stage.side(varve(), 1).named("Varve's daily load"));
  }

  void joined() {
    new Catalogue(spark, scratch, new Members(settings.members(), Variant.PLAIN)).run(race);
  }

  /** The load of the second day, so that the first has made the table of revisions. */
  void revisions() {
    Stage stage = stage(1, Variant.PLAIN);
    Side keeping = stage.side(new RevisionsLoader(spark), 2).named(VarveLoader.NAME);
    race.run(
        title("1% changed, keeping revisions", stage),
        keeping.checking(keeping.check().andThen(it -> RevisionsLoader.check(stage, it, 2))),
        stage.side(varve(), 2).named("Varve without revisions"));
  }

  void erase() {
    Stage stage = stage(1, Variant.PLAIN);
    int members = settings.scaled(10_000, 100);
    race.run(
        title("Erasing %,d".formatted(members), stage),
        new ErasureRequest(stage, members).side(),
        new ErasureRequest(stage, 1).side().named("Varve erasing one"));
  }

  void shortcuts() {
    SparkSession general = spark.newSession();
    general.conf().set(Comparison.SHORTCUTS, false);
    Stage large = stage(1, Variant.PLAIN);
    besideGeneral("First snapshot", large, 0, general);
    besideGeneral("Broadcast", large, 1, general);
    besideGeneral("Whole table", stageOf(1000), 1, general);
  }

  private void besideGeneral(String shortcut, Stage stage, int day, SparkSession general) {
    race.run(
        title(shortcut, stage),
        stage.side(varve(), day),
        stage.side(new VarveLoader(general), day).named("Varve without shortcuts"));
  }

  void process() {
    asProcesses(stage(1, Variant.PLAIN));
  }

  void small() {
    asProcesses(stageOf(500));
  }

  private void asProcesses(Stage stage) {
    Feed feed = stage.feed();
    LocalDate date = stage.snapshot(1);
    Processes.prepareLauncher();
    race.run(
        title("Whole process, 1% changed", stage),
        stage.side(varve(), 1).running(folder -> Processes.varve(List.of(folder), feed, date, 1)),
        stage
            .side(textbook(), 1)
            .running(folder -> Processes.textbook(List.of(folder), feed, date, 1)));
  }

  void scale() {
    Stage large = stageOf(settings.members() * 4);
    Stage tenth = stageOf(settings.members() * 4 / 10);
    race.run(
        title("1% changed", large),
        large.side(varve(), 1),
        tenth.side(varve(), 1).named("Varve on a tenth"));
  }

  void month() {
    Stage stage = stage(5, Variant.PLAIN);
    int loads = settings.scaled(30, 3);
    race.run(
        title("Daily load number " + loads, stage),
        stage.side(varve(), loads - 1),
        stage.side(varve(), 1).named("Varve's second"));
  }

  void newest() {
    Stage large = stageOf(settings.members() * 4);
    Stage small = stageOf(Math.max(Members.NEWEST, settings.members() / 25));
    race.run(
        title("100 changes among the newest", large),
        new Newest(large).side(),
        new Newest(small).side().named("Varve on a hundredth"));
  }

  void ledger() {
    Stage stage = stageOf(1000);
    int number = settings.scaled(10_000, 20);
    race.run(
        title("Load number %,d".formatted(number), stage),
        new LongLedger(stage, number).side(),
        new LongLedger(stage, 10).side().named("Varve's tenth"));
  }

  void heap() {
    new LiveHeap(stageOf(1000), settings.scaled(50, 2)).run();
  }

  void backfill() {
    new Backfill(spark, settings, scratch, race).run();
  }

  void many() {
    new Fleet(stageOf(1000), settings.scaled(200, 2), race).run();
  }

  void lookup() {
    new Sales(spark, settings, scratch, false).run(race);
  }

  void skew() {
    new Sales(spark, settings, scratch, true).run(race);
  }

  private void besideBoth(String what, Stage stage) {
    race.run(
        title(what, stage),
        stage.side(varve(), 1),
        stage.side(textbook(), 1),
        stage.side(new HandTuned(spark), 1));
  }

  private void besideHandTuned(String what, Stage stage, int day) {
    race.run(title(what, stage), stage.side(varve(), day), stage.side(new HandTuned(spark), day));
  }

  private Stage stage(int divisor, Variant variant) {
    return new Stage(spark, scratch, new Members(settings.members() / divisor, variant));
  }

  private Stage stageOf(long members) {
    return new Stage(spark, scratch, new Members(members, Variant.PLAIN));
  }

  private VarveLoader varve() {
    return new VarveLoader(spark);
  }

  private Textbook textbook() {
    return new Textbook(spark, false);
  }

  private static String title(String what, Stage stage) {
    return "%s, %,d members".formatted(what, stage.members().count());
  }
}
