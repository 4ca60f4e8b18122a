package dev.varve.cli.output;

import static dev.varve.TestSpark.SPARK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class RowFormatTest {

  private static List<String> print(RowFormat format, Dataset<Row> rows) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream both = new PrintStream(bytes, true, UTF_8);
    format.print(rows, new CellText(ZoneId.of("Asia/Tokyo")), new Console(both, both, false));
    return bytes.toString(UTF_8).lines().toList();
  }

  private static Dataset<Row> texts(String column, String... values) {
    return SPARK.createDataset(List.of(values), Encoders.STRING()).toDF(column);
  }

  @Test
  void csvAltersOnlyWhatCouldCallAFunctionAndSaysSo() {
    assertThat(print(RowFormat.CSV, texts("=x", "=1+1", " @f(1)", "+44 20", " a", "a,\"b\"", "")))
        .startsWith("'=x", "'=1+1", "' @f(1)", "+44 20", "\" a\"", "\"a,\"\"b\"\"\"", "\"\"")
        .last()
        .asString()
        .contains("3 cells", "JSON");
  }

  @Test
  void aSignAloneCallsNoFunction() {
    assertThat(List.of("+44 (0) 20 7946", "-5", "-1.5E-3", "@ann", "-", "=", "-50% off!", "f(x)"))
        .noneMatch(Formulas::couldCall);
    assertThat(
            List.of(
                "=A1",
                "+SUM(1)",
                "-2+log10 (5)",
                "\t@SUM(1)",
                "＝NOW（）",
                "-2+cmd|' /C x'!A0",
                "+1\n+PI()"))
        .allMatch(Formulas::couldCall);
  }

  @Test
  void jsonHasExplicitNullsExactDecimalsAndIsoTimes() {
    Dataset<Row> row =
        SPARK.sql(
            """
            SELECT null AS `a.b`, 0.000000010 AS d, date'2025-01-02' AS day,
              timestamp'2025-01-02 03:04:05.000006Z' AS at, x'01' AS bytes,
              named_struct('list', array(null, 1), 'map', map(1, 'é')) AS nested
            """);
    assertThat(print(RowFormat.JSON, row))
        .containsExactly(
            """
            {"a.b":null,"d":0.000000010,"day":"2025-01-02","at":"2025-01-02T12:04:05.000006+09:00",\
            "bytes":"AQ==","nested":{"list":[null,1],"map":{"1":"é"}}}""");
  }

  @Test
  void aTableKeepsEachRowOnOneHarmlessLine() {
    assertThat(print(RowFormat.TABLE, texts("v", "a\nb", "\033[2J", "x".repeat(99))))
        .endsWith("a\\nb", "\\u001b[2J", "x".repeat(47) + "…");
  }

  @Test
  void onlyTheTableIsBounded() {
    Dataset<Row> many = SPARK.range(2500).toDF();
    assertThat(print(RowFormat.TABLE, many)).hasSize(103).last().asString().contains("first 100");
    assertThat(print(RowFormat.CSV, many)).hasSize(2501).endsWith("2499");
  }
}
