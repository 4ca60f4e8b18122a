package dev.varve.internal.source;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.varve.Varve;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.job.Location;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Public data as it was published, from the folder that the property varve.data names. */
@Tag("ci")
class RealFilesTest {

  private static final String DATED = "snapshots: {path: 'in/{date}.csv'}";

  private final Path data =
      Path.of(Objects.requireNonNull(System.getProperty("varve.data"), "varve.data"));
  private final Folder folder = new Folder();

  @Test
  void tenSnapshotsOfTheIndex() throws IOException {
    arrive(files("sp500", "2023-04-13", "2023-06-08", 10));
    Varve varve = varve("key: [Symbol]", DATED);

    varve.load();

    assertThat(varve.table().count()).isEqualTo(511);
  }

  @Test
  void eightySevenSnapshotsGiveOneHistoryInOrderShuffledAndAsTimelines() throws IOException {
    List<Path> files = new ArrayList<>(files("sp500", "2023-04-13", "2024-12-02", 87));
    arrive(files);
    Varve varve = varve("key: [Symbol]", DATED);

    varve.load();

    Dataset<Row> table = varve.table();
    assertThat(table.count()).isEqualTo(711);
    assertThat(table.select("Symbol").distinct().count()).isEqualTo(538);
    assertThat(table.where("is_current").count()).isEqualTo(503);
    assertThat(
            text(
                table
                    .where("Symbol = 'BRK.B'")
                    .selectExpr("string(date(valid_from))", "string(date(valid_to))")))
        .containsExactly("2023-04-13|2023-09-24", "2023-09-27|null");
    assertThat(varve.load())
        .extracting(LoadReport::status)
        .containsExactly(LoadReport.Status.UNCHANGED);

    Folder ranges = new Folder();
    Varve restated =
        Varve.of(
            SPARK,
            ranges.job("key: [Symbol]", "timelines: {path: in, from: valid_from, to: valid_to}"));
    table
        .drop("surrogate_key", "is_current", "_hash", "_load_id")
        .write()
        .options(
            Map.of(
                "header",
                "true",
                "escape",
                "\"",
                "ignoreLeadingWhiteSpace",
                "false",
                "ignoreTrailingWhiteSpace",
                "false"))
        .csv(((Location.Path) restated.job().timelines().location()).path());
    restated.load();
    assertThat(history(restated)).hasSize(711).isEqualTo(history(varve));

    Folder late = new Folder();
    Varve shuffled = Varve.of(SPARK, late.job("key: [Symbol]", DATED));
    Collections.shuffle(files, new Random(87));
    for (int from = 0; from < files.size(); from += 15) {
      arrive(late, files.subList(from, Math.min(from + 15, files.size())));
      shuffled.load();
    }
    assertThat(history(shuffled)).hasSize(711).isEqualTo(history(varve));
  }

  @Test
  void splitBySectorTheyGiveTheSameHistoryInAnyOrder() throws IOException {
    List<Path> files = files("sp500", "2023-04-13", "2024-12-02", 87);
    arrive(files);
    Varve whole = varve("key: [Symbol]", DATED);
    whole.load();
    List<Map.Entry<String, String>> exports = new ArrayList<>();
    for (Path file : files) {
      exports.addAll(bySector(file).entrySet());
    }
    Collections.shuffle(exports, new Random(11));
    Folder late = new Folder();
    Varve scoped =
        Varve.of(
            SPARK,
            late.job(
                "key: [Symbol]",
                "snapshots: {path: 'in/{GICS Sector}/{date}.csv', scope: [GICS Sector]}"));

    for (List<Map.Entry<String, String>> some : ListUtils.partition(exports, 240)) {
      some.forEach(it -> late.file("in/" + it.getKey(), it.getValue()));
      scoped.load();
    }

    assertThat(history(scoped)).hasSize(711).isEqualTo(history(whole));
  }

  @Test
  void onlyTheSectorMakesVersions() throws IOException {
    arrive(files("sp500", "2023-04-13", "2024-12-02", 87));
    Varve varve = varve("key: [Symbol]", DATED, "type: 1", "columns: {GICS Sector: 2}");

    varve.load();

    assertThat(varve.table().count()).isEqualTo(547);
  }

  @Test
  void allSnapshotsLoadThroughNewHeadersAndRaggedRows() throws IOException {
    List<Path> files = files("sp500", "2000", "2100", 186);
    arrive(files);
    Varve varve =
        varve(
            "key: [Symbol]",
            "snapshots:",
            "  path: in/{date}.csv",
            "  rename: {Name: Security, Company: Security, Sector: GICS Sector}",
            "bad_rows: quarantine",
            "guards: {max_closed: 0.2}");

    List<LoadReport> reports = varve.load();

    assertThat(reports.stream().flatMap(it -> it.inputs().stream())).hasSize(186);
    assertThat(reports.stream().mapToLong(it -> it.counts().quarantined()).sum()).isEqualTo(8);
    Dataset<Row> last = SPARK.read().option("header", true).csv(files.get(185).toString());
    assertThat(text(varve.table().where("is_current").select("Symbol", "Security", "CIK")))
        .isEqualTo(text(last.select("Symbol", "Security", "CIK")));
    // LYB's row is ragged from May 2013 to January 2014, which must not close it.
    assertThat(
            varve
                .table()
                .where("Symbol = 'LYB' and valid_to between '2013-05-05' and '2014-01-20'")
                .count())
        .isZero();
    assertThat(varve.table().where("CIK is not null and valid_to <= '2023-04-13'").count())
        .isZero();
  }

  @Test
  void currenciesHaveNullsInTheirKeyAndOneFileWithOnlyAHeader() throws IOException {
    arrive(files("currency-codes", "2024-10-31", "2100", 7));
    Varve varve =
        varve("key: [Entity, AlphabeticCode, WithdrawalDate]", DATED, "allow_null_keys: true");

    varve.load();

    assertThat(varve.table().count()).isEqualTo(473);
    assertThat(varve.table().where("is_current").count()).isEqualTo(449);
    String empty = data.resolve("currency-codes/2024-10-21.csv").toString();
    assertThatThrownBy(() -> varve.load(LoadOptions.DEFAULT.withSource(empty)))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("2024-10-21.csv");
    assertThat(varve.table().where("is_current").count()).isEqualTo(449);
  }

  @Test
  void initFindsTheKeysOfBothSeries() {
    assertThat(proposedKey("sp500/2024-12-02.csv")).containsExactly("Symbol");
    assertThat(proposedKey("currency-codes/2024-10-31.csv"))
        .contains("Entity", "AlphabeticCode")
        .hasSize(3);
  }

  @Test
  void csvSpectrumGivesItsJson() throws IOException {
    for (Path csv : files("csv-spectrum/csvs", "a", "zz", 11)) {
      String json = csv.getFileName().toString().replace(".csv", ".json");
      List<Map<String, String>> expected = new ArrayList<>();
      JsonNode records =
          new ObjectMapper().readTree(data.resolve("csv-spectrum/json/" + json).toFile());
      for (JsonNode record : records) {
        Map<String, String> cells = new HashMap<>();
        record
            .properties()
            .forEach(
                it ->
                    cells.put(
                        it.getKey(),
                        it.getValue().asText().isEmpty() ? null : it.getValue().asText()));
        expected.add(cells);
      }

      List<Row> rows =
          folder
              .read(
                  "key: [" + records.get(0).fieldNames().next() + "]",
                  "snapshots: {path: '" + csv + "'}")
              .rows();

      assertThat(rows.stream().map(RealFilesTest::cells)).as(json).isEqualTo(expected);
    }
  }

  private List<String> proposedKey(String file) {
    String job = new Folder().path("job.yaml");
    Varve.init(SPARK, new Location.Path(data.resolve(file).toString(), null, Map.of()), job);
    Varve varve = Varve.of(SPARK, job);
    assertThat(varve.load(LoadOptions.DEFAULT.withDryRun(true)).get(0).counts().added())
        .isGreaterThan(400);
    return varve.job().key();
  }

  private static Map<String, String> cells(Row row) {
    Map<String, String> cells = new HashMap<>();
    for (Row part : List.<Row>of(row.getAs(SourceBatch.KEY), row.getAs(SourceBatch.VALUES))) {
      Stream.of(part.schema().fieldNames()).forEach(name -> cells.put(name, part.getAs(name)));
    }
    return cells;
  }

  private List<Path> files(String series, String first, String last, int count) throws IOException {
    try (Stream<Path> all = Files.list(data.resolve(series))) {
      List<Path> files =
          all.filter(it -> it.toString().endsWith(".csv"))
              .filter(it -> it.getFileName().toString().compareTo(first) >= 0)
              .filter(it -> it.getFileName().toString().compareTo(last + ".csv") <= 0)
              .sorted()
              .toList();
      assertThat(files).hasSize(count);
      return files;
    }
  }

  /** A snapshot's text in one file for each sector, by that file's path. */
  private static Map<String, String> bySector(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    CsvParser parser = new CsvParser(new CsvParserSettings());
    int sector = List.of(parser.parseLine(lines.get(0))).indexOf("GICS Sector");
    return lines.stream()
        .skip(1)
        .collect(
            Collectors.groupingBy(
                line -> parser.parseLine(line)[sector] + "/" + file.getFileName(),
                TreeMap::new,
                Collectors.joining("\n", lines.get(0) + "\n", "\n")));
  }

  private void arrive(List<Path> files) throws IOException {
    arrive(folder, files);
  }

  private static void arrive(Folder folder, List<Path> files) throws IOException {
    for (Path file : files) {
      folder.file("in/" + file.getFileName(), Files.readAllBytes(file));
    }
  }

  private Varve varve(String... job) {
    return Varve.of(SPARK, folder.job(job));
  }

  /** Without withdrawn rows and surrogate keys, which depend on the order of arrival. */
  private static List<String> history(Varve varve) {
    return text(
        varve
            .table()
            .where("valid_to is null or valid_from < valid_to")
            .drop("surrogate_key", "_hash", "_load_id", "_start"));
  }

  private static List<String> text(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.mkString("|")).sorted().toList();
  }
}
