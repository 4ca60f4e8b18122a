package dev.varve;

import static dev.varve.TestSpark.SPARK;

import dev.varve.job.JobFile;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * A dimension in a folder of its own, with a short way to tell of its loads and history.
 *
 * <p>{@code A:red} is a row of a snapshot, {@code A:red@3} a change on day 3, {@code A:del@3} a
 * delete, {@code A:red@3#9} a change with an order, {@code red[1,3)} a version, and {@code
 * A:red[1,3)} a row of timelines.
 */
public record Bed(Path folder, Varve varve) {

  /** Lets a job take what {@link #changes} gives. */
  public static final String CHANGES =
      "changes: {effective_at: at, order_by: [lsn], delete_when: gone}\n";

  /** Lets a job take what {@link #timelines} gives. */
  public static final String TIMELINES = "timelines: {from: since, to: until}\n";

  /** A job keyed by {@code id}, unless the settings name another key. */
  public static Bed of(String settings) {
    return of(SPARK, TestSpark.scratch(), settings);
  }

  public static Bed of(SparkSession spark, Path folder, String settings) {
    String yaml =
        (settings.contains("key: [") ? "" : "key: [id]\n")
            + (settings.contains("target:") ? "" : "target: {path: dim}\n")
            + settings;
    return new Bed(folder, Varve.of(spark, JobFile.parse("dim", yaml, folder.toString())));
  }

  /** The same table under another job. */
  public Bed with(String settings) {
    return of(SPARK, folder, settings);
  }

  /** Writes a file whose lines are separated by slashes. */
  public Path write(String name, String lines) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, lines.replace(" / ", "\n") + "\n");
  }

  public static Instant day(int day) {
    return LocalDate.of(2024, 1, 1).plusDays(day - 1).atStartOfDay(ZoneOffset.UTC).toInstant();
  }

  public static LoadOptions on(int day) {
    return LoadOptions.DEFAULT.withAsOf(day(day));
  }

  /** The rows of twelve members, from a format that takes each one's number. */
  public static String dozen(String rows) {
    return String.join(" ", IntStream.range(0, 12).mapToObj(rows::formatted).toList());
  }

  /** Rows of {@code id} and {@code colour}. */
  public static Dataset<Row> members(String rows) {
    return rows(
        "id string, colour string",
        words(rows).stream().map(word -> (Object[]) word.split(":")).toArray(Object[][]::new));
  }

  public static Dataset<Row> rows(String schema, Object[]... rows) {
    return SPARK.createDataFrame(
        Arrays.stream(rows).map(RowFactory::create).toList(), StructType.fromDDL(schema));
  }

  public static Object[] row(Object... cells) {
    return cells;
  }

  public LoadReport snapshot(int day, String rows) {
    return snapshot(day, members(rows));
  }

  public LoadReport snapshot(int day, Dataset<Row> rows) {
    return varve.loadSnapshot(rows, on(day));
  }

  public LoadReport changes(String changes) {
    return varve.loadChanges(changeRows(changes), LoadOptions.DEFAULT);
  }

  public static Dataset<Row> changeRows(String changes) {
    List<Object[]> rows = new ArrayList<>();
    for (String word : words(changes)) {
      String[] parts = word.split("[:@#]", -1);
      boolean gone = parts[1].equals("del");
      long seconds = day(Integer.parseInt(parts[2])).getEpochSecond();
      long order = parts.length > 3 ? Long.parseLong(parts[3]) : 0;
      rows.add(row(parts[0], gone ? null : parts[1], seconds, order, gone));
    }
    Dataset<Row> frame =
        rows(
            "id string, colour string, at long, lsn long, gone boolean",
            rows.toArray(Object[][]::new));
    return frame.withColumn("at", functions.expr("timestamp_seconds(at)"));
  }

  public LoadReport timelines(int day, String ranges) {
    return varve.loadTimelines(rangeRows(ranges), on(day));
  }

  /** Rows of {@code id}, {@code colour}, and the days {@code since} and {@code until} as text. */
  public static Dataset<Row> rangeRows(String ranges) {
    UnaryOperator<String> date =
        it -> it.isEmpty() ? null : day(Integer.parseInt(it)).toString().substring(0, 10);
    return rows(
        "id string, colour string, since string, until string",
        words(ranges).stream()
            .map(word -> word.split("[:\\[,)]", -1))
            .map(
                it ->
                    row(
                        it[0].isEmpty() ? null : it[0],
                        it[1],
                        date.apply(it[2]),
                        date.apply(it[3])))
            .toArray(Object[][]::new));
  }

  /** Each member's colours over time. A withdrawn row shows as an empty interval. */
  public Map<String, String> histories() {
    return histories("colour");
  }

  /** Each member's versions, showing a SQL expression. */
  public Map<String, String> histories(String value) {
    Map<String, String> histories = new TreeMap<>();
    String version =
        "concat(coalesce(string(%s), 'null'), '[', %s, ',', coalesce(%s, ''), ')')"
            .formatted(value, dayOf("valid_from"), dayOf("valid_to"));
    for (Row row : select("string(id)", version)) {
      histories.merge(String.valueOf(row.getString(0)), row.getString(1), (a, b) -> a + " " + b);
    }
    return histories;
  }

  /** SQL expressions over the rows, by key and then start. */
  public List<Row> select(String... expressions) {
    return varve.versions(Map.of(), null).selectExpr(expressions).collectAsList();
  }

  /** The same as text, with a space between rows. */
  public String show(String... expressions) {
    return String.join(" ", select(expressions).stream().map(row -> row.mkString(",")).toList());
  }

  /** Shows a time in 2024 as its day, and any other as its year. */
  private static String dayOf(String time) {
    return "string(if(year(%1$s) = 2024, dayofyear(%1$s), year(%1$s)))".formatted(time);
  }

  private static List<String> words(String text) {
    return text.isBlank() ? List.of() : List.of(text.trim().split("\\s+"));
  }
}
