package dev.varve.internal.erase;

import static dev.varve.TestSpark.SPARK;
import static org.apache.spark.sql.functions.arrays_overlap;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Bed;
import dev.varve.internal.spark.LoadCache;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class MentionsTest {

  private static boolean mentions(String text, String value) {
    Dataset<Row> row = Bed.rows("text string, value string", Bed.row(text, value));
    try (LoadCache cache = new LoadCache(SPARK)) {
      Column found = new Mentions(row.select("value"), cache).in(col("text"));
      return row.select(arrays_overlap(found, Mentions.terms(col("value")))).first().getBoolean(0);
    }
  }

  @Test
  void aValueIsKnownHoweverItIsSpelled() {
    for (String text :
        List.of(
            "{\"name\":\"Zo\\u00eb\"}",
            "{\"name\":\"\\u005a\\u006F\\u00EB\",\"cut\":\"\\u00",
            "{\"body\":\"{\\\"name\\\":\\\"Zo\\\\u00eb\\\"}\"}",
            "{\"name\":\"Zoe\\u0308\"}",
            "{\"note\":\"from\\nZoë\"}",
            ",Zoe\u0308,",
            ",ZOË,",
            ",Zo\ufffd,")) {
      assertThat(mentions(text, "Zoë")).as(text).isTrue();
    }
    assertThat(mentions(",\"Al \"\"Bo\"\" Cy\",", "Al \"Bo\" Cy")).isTrue();
    assertThat(mentions("{\"a\":\"Al \\\"Bo\\\"\\tCy\"}", "Al \"Bo\"\tCy")).isTrue();
    assertThat(mentions(",'O''Neil',", "O'Neil")).isTrue();
    assertThat(mentions("{\"a\":\"12\\/3 Elm\"}", "12/3 Elm")).isTrue();
    assertThat(mentions("{\"a\":\"dom\\\\nancy\"}", "dom\\nancy")).isTrue();
    assertThat(mentions(",dom\\nancy,", "dom\\nancy")).isTrue();
    assertThat(mentions("{\"a\":\"x\\ud83d\\ude00y\"}", "x😀y")).isTrue();
    assertThat(mentions(",2001-02-03T04:05:06Z,", "2001-02-03 04:05:06")).isTrue();
  }

  @Test
  void aPartOfAWordIsNoMention() {
    assertThat(mentions(",Zoëlla,Zoe,", "Zoë")).isFalse();
    assertThat(mentions(",abc,", "a.c")).isFalse();
    assertThat(mentions("a, ,b", "   ")).isFalse();
  }

  @Test
  void nestedValuesAreLookedForOneByOne() {
    Dataset<Row> row =
        SPARK.sql(
            """
            SELECT struct('Leeds' city, array('one', null) lines, map('home', 12.50) rates) place,
              cast(null AS array<string>) tags, true flag, 'ab' code, '{"pet": ["Rex"]}' json""");

    assertThat(
            ValueSpellings.of(row, List.of(row.columns()))
                .select(ValueSpellings.TEXT)
                .distinct()
                .as(Encoders.STRING())
                .collectAsList())
        .containsExactlyInAnyOrder(
            "Leeds", "one", "home", "12.50", "12.5", "{\"pet\": [\"Rex\"]}", "Rex");
  }
}
