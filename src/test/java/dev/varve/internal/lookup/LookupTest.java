package dev.varve.internal.lookup;

import static dev.varve.Bed.row;
import static dev.varve.Bed.rows;
import static dev.varve.TestSpark.SPARK;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.model.InvalidJobException;
import dev.varve.model.KeyedFacts;
import dev.varve.model.LoadOptions;
import dev.varve.model.LookupOptions;
import dev.varve.model.LookupReport;
import dev.varve.model.PastLoad;
import dev.varve.model.PastLoad.Action;
import dev.varve.model.RefusedException;
import io.delta.tables.DeltaTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class LookupTest {

  private static final LookupOptions AT = LookupOptions.at("at");
  private static final SparkSession NO_BROADCAST = SPARK.newSession();

  @Test
  void factsBeforeTheirMembersEndOnTheRightVersions() {
    Bed bed = Bed.of(Bed.CHANGES + "unknown_member: true\nnew_columns: ignore");
    Dataset<Row> facts = facts("A@1 A@4 A@6 B@2 B@2 C@3 null@3 A@null");

    KeyedFacts early = bed.varve().lookup(facts, AT.withInfer(true));
    assertThat(early.report())
        .extracting("matched", "unmatched", "inferred")
        .containsExactly(6L, 2L, 3L);
    assertThat(bed.select("surrogate_key"))
        .extracting(it -> it.getLong(0))
        .containsExactlyInAnyOrder(-1L, 1L, 2L, 3L);

    bed.snapshot(2, "A:red B:pink");
    bed.changes("A:blue@5 A:green@3");
    assertThat(colours(bed, early.rows())).isEqualTo("red red red pink pink null unknown unknown");

    assertThatThrownBy(() -> bed.varve().lookup(early.rows(), AT))
        .hasMessageContaining("another dimension's");
    KeyedFacts late =
        bed.varve().lookup(early.rows(), AT.withInfer(true).withColumn("surrogate_key"));
    assertThat(late.rows().columns()).containsExactly("n", "id", "at", "surrogate_key");
    assertThat(colours(bed, late.rows()))
        .isEqualTo("red green blue pink pink null unknown unknown");
    assertThat(late.report()).extracting("rekeyed", "inferred").containsExactly(2L, 0L);
    assertThat(bed.show("id", "is_inferred", "is_current"))
        .isEqualTo(
            "null,false,true A,false,false A,false,false A,false,true B,false,true C,true,true");
    assertThat(bed.varve().loads())
        .extracting(PastLoad::action)
        .containsExactly(Action.INFER, Action.LOAD, Action.LOAD);
  }

  @Test
  void daysAreThoseOfTheJobsZoneWhateverTheFactsTypeOfTime() {
    Bed bed =
        Bed.of(
            Bed.CHANGES
                + """
                timezone: Asia/Tokyo
                deletes: mark
                layout: {time: date, end: inclusive, open_end: 9999-12-31, current_flag: null}
                """);
    bed.changes("A:red@2 A:blue@4 A:del@6 B:red@2 B:blue@4");
    bed.changes("B:red@4#1");
    assertThat(bed.show("id", "colour", "valid_to < valid_from")).contains("B,blue,true");

    Dataset<Row> text =
        rows(
            "n int, id string, at string",
            row(1, "A", "2024-01-01T23:59:59+09:00"),
            row(2, "A", "2024-01-03T14:59:59.999999Z"),
            row(3, "A", "2024-01-03T15:00:00Z"),
            row(4, "A", "2024-01-09T00:00:00Z"),
            row(5, "B", "2024-01-04T00:00:00Z"));
    Dataset<Row> instants = text.withColumn("at", expr("timestamp(at)"));
    Dataset<Row> local =
        instants.withColumn("at", expr("to_timestamp_ntz(from_utc_timestamp(at, 'Asia/Tokyo'))"));
    for (Dataset<Row> facts :
        List.of(text, instants, local, local.withColumn("at", expr("date(at)")))) {
      assertThat(
              shown(
                  bed,
                  bed.varve().lookup(facts, AT).rows(),
                  "concat(colour, if(is_deleted, '!', ''))"))
          .as(facts.schema().toDDL())
          .isEqualTo("none red blue blue! red");
    }
  }

  @Test
  void keysMatchByValueAcrossTypesAndNames() {
    Bed bed = Bed.of("key: [id, since]\nallow_null_keys: true\nlayout: {first_start: 1900-01-01}");
    bed.snapshot(
        5,
        rows(
                "id int, since string, colour string",
                row(7, "2020-01-01", "red"),
                row(null, "2020-01-01", "blue"))
            .withColumn("since", expr("date(since)")));
    Dataset<Row> facts =
        rows(
            "n int, `Cust.No` string, SINCE string, at string",
            row(1, "007", "2020-01-01", "2024-01-01"),
            row(2, null, "2020-01-01", "2024-01-01"),
            row(3, "n/a", "2020-01-01", "2024-01-01"),
            row(4, "4294967303", "2020-01-01", "2024-01-01"),
            row(5, "7.5", "2020-01-01", "2024-01-01"),
            row(6, "8", "2020-01-01", "2024-01-01"));
    LookupOptions options = AT.withKey("cust.no", "ID");

    KeyedFacts keyed = bed.varve().lookup(facts, options.withInfer(true));
    assertThat(colours(bed, keyed.rows())).isEqualTo("red blue none none none null");
    assertThat(colours(bed, bed.varve().lookup(bothWays(facts).get(1), options).rows()))
        .isEqualTo("red blue none none none null");
    LookupReport report = keyed.report();
    assertThat(report.inferred()).isEqualTo(1);
    assertThat(report.samples())
        .hasSize(3)
        .contains("Cust.No=n/a, SINCE=2020-01-01, at=2024-01-01");

    assertThatThrownBy(() -> bed.varve().lookup(facts, AT))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContainingAll("no column id", "Cust.No", "LookupOptions.keys");
    assertThatThrownBy(() -> bed.varve().lookup(facts.withColumn("at", expr("n")), options))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("timestamp_millis");
    Dataset<Row> dayFirst = facts.withColumn("at", expr("'03/04/2024'"));
    assertThatThrownBy(() -> bed.varve().lookup(dayFirst, options.withInfer(true)))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("03/04/2024", "ISO");
  }

  @Test
  void longHistoriesGiveWhatThePlainRangeJoinGivesAndOverlapsAreRefused() {
    Bed bed = Bed.of("changes: {effective_at: at, delete_when: gone}");
    // Members 0 and 1 change every ten seconds, with gaps; the others have one version.
    Dataset<Row> changes =
        SPARK
            .range(420)
            .selectExpr(
                "if(id < 400, id % 2, id) AS id",
                "timestamp_seconds(id * 5) AS at", "id % 14 = 0 AS gone", "string(id) AS colour");
    bed.varve().loadChanges(changes, LoadOptions.DEFAULT);
    Dataset<Row> facts =
        SPARK
            .range(-30, 6600)
            .selectExpr(
                "id AS n",
                "element_at(array(0, 1, 401), int(pmod(id, 3)) + 1) AS id",
                "timestamp_seconds(id div 3) AS at");
    List<Row> expected =
        facts
            .as("f")
            .join(
                bed.varve().table().as("d"),
                expr("f.id = d.id AND at >= valid_from AND (valid_to IS NULL OR at < valid_to)"),
                "left")
            .select("n", "surrogate_key")
            .orderBy("n")
            .collectAsList();

    for (Dataset<Row> own : bothWays(facts)) {
      Dataset<Row> keyed = bed.varve().lookup(own, AT).rows().select("n", "surrogate_key");
      assertThat(keyed.sparkSession()).isSameAs(own.sparkSession());
      assertThat(keyed.queryExecution().executedPlan().toString().contains("bucket"))
          .isEqualTo(own.sparkSession().equals(NO_BROADCAST));
      assertThat(keyed.orderBy("n").collectAsList()).isEqualTo(expected);
    }

    DeltaTable.forPath(SPARK, bed.varve().job().target().name())
        .updateExpr("colour = '3'", Map.of("valid_to", "NULL"));
    for (Dataset<Row> own : bothWays(facts)) {
      assertThatThrownBy(() -> bed.varve().lookup(own, AT))
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll("overlap", "audit");
    }
  }

  /** The facts as they are, and in a session where a lookup has to join. */
  private static List<Dataset<Row>> bothWays(Dataset<Row> facts) {
    NO_BROADCAST.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    return List.of(facts, NO_BROADCAST.createDataFrame(facts.collectAsList(), facts.schema()));
  }

  /** {@code A@3} is a fact of member A on day 3. */
  private static Dataset<Row> facts(String words) {
    String[] all = words.split(" ", -1);
    Object[][] rows = new Object[all.length][];
    Arrays.setAll(rows, i -> row(i, all[i].split("@", 2)[0], all[i].split("@", 2)[1]));
    return rows("n int, id string, day string", rows)
        .selectExpr(
            "n",
            "nullif(id, 'null') AS id",
            "timestamp(concat('2024-01-', nullif(day, 'null'))) AS at");
  }

  private static String colours(Bed bed, Dataset<Row> keyed) {
    return shown(bed, keyed, "if(surrogate_key = -1, 'unknown', colour)");
  }

  /** For each fact, a SQL expression over the row that it points to, or "none". */
  private static String shown(Bed bed, Dataset<Row> keyed, String value) {
    Map<Object, String> byKey = new HashMap<>();
    bed.select("surrogate_key", value).forEach(it -> byKey.put(it.get(0), "" + it.get(1)));
    return keyed.orderBy("n").select("surrogate_key").collectAsList().stream()
        .map(it -> it.isNullAt(0) ? "none" : byKey.get(it.get(0)))
        .collect(Collectors.joining(" "));
  }
}
