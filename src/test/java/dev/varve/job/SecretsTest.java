package dev.varve.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.text.Secrets;
import dev.varve.model.InvalidJobException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {

  private static final String START = "key: id\ntarget: {path: dim}\nsnapshots:\n  jdbc:\n    ";

  private static Job job(String jdbc) {
    return JobFile.parse("a", START + "dbtable: t\n    " + jdbc, "/");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:mysql://me:p@ss/1@db/shop                 | jdbc:mysql://me:***@db/shop
          jdbc:postgresql://db:5432/s?password=abc&ssl=1 | jdbc:postgresql://db:5432/s?password=***&ssl=1
          jdbc:sqlserver://db;PWD={a;b}}c};user=me@x     | jdbc:sqlserver://db;PWD=***;user=me@x
          jdbc:oracle:thin:me/abc@db:1521/s              | jdbc:oracle:thin:me/***@db:1521/s
          https://store/x?sv=1&sig=abc                   | https://store/x?sv=1&sig=***
          jdbc:postgresql://db:5432/s?user=me@x          | jdbc:postgresql://db:5432/s?user=me@x
          abfss://box@account/secrets/tokens.csv         | abfss://box@account/secrets/tokens.csv
          tokens: refused: password: column is missing   | tokens: refused: password: column is missing
          """)
  void masksByWhatStandsAround(String text, String masked) {
    assertThat(Secrets.redact(text)).isEqualTo(masked);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/s?password=a%26b&ssl=1     | jdbc:postgresql://db/s?ssl=1      | password    | a&b
          jdbc:postgresql://db/s?sslpassword=a;b          | jdbc:postgresql://db/s            | sslpassword | a;b
          jdbc:mariadb://db/s?user=me&password=a+b        | jdbc:mariadb://db/s?user=me       | password    | a+b
          jdbc:sqlserver://db;Password={a;b}}c};user=me@x | jdbc:sqlserver://db;user=me@x     | password    | a;b}c
          jdbc:oracle:thin:me/abc@db:1521/s               | jdbc:oracle:thin:@db:1521/s       | password    | abc
          jdbc:mysql://me:abc@db/s                        | jdbc:mysql://db/s                 | user        | me
          jdbc:mysql://secret:1,b:2/s?user=me@x           | jdbc:mysql://secret:1,b:2/s?user=me@x | password |
          jdbc:postgresql://[::1]:1/s?user=me@x           | jdbc:postgresql://[::1]:1/s?user=me@x | password |
          """)
  void aPasswordInAUrlBecomesAnOption(String url, String rest, String option, String value) {
    var options = ((Location.Jdbc) job("url: '" + url + "'").snapshots().location()).options();

    assertThat(options).containsEntry("url", rest);
    assertThat(options.get(option)).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://me:p@hunter2/1@db/s",
        "jdbc:postgresql://me:hunter2@db/s",
        "jdbc:postgresql://db/s?password=a&hunter2",
        "jdbc:db2://db:1/s:password=hunter2;",
        "jdbc:x://db/s?password=hunter2\n    password: other"
      })
  void oneThatCannotBeToldForCertainIsRefused(String url) {
    assertThatThrownBy(() -> job("url: " + url))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContainingAll("line", "snapshots.jdbc.url holds a password", "Take it out")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void masksAJobsSecretsWhereverTheyStand() {
    Job job = job("url: jdbc:x://db/s?password=a%26b12\n    accessToken: t0k en!\n    pwd: ab");

    assertThat(
            Secrets.redact(
                "a&b12, t0k en! and ab in table", Secrets.of(job.snapshots().location().options())))
        .isEqualTo("***, *** and *** in table");
    assertThat(job.toString()).doesNotContain("b12", "t0k");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password: @hunter2",
        "password: \"hunter2",
        "password: *hunter2",
        "password: !hunter2!x",
        "password: &hunter2",
        "password: hunter2: x",
        "password: {hunter2}",
        "password: ${hunter2",
        "password:hunter2",
        "password: a\n    password: hunter2",
        "password: a\n  pasword: hunter2"
      })
  void aMistakeNearAPasswordDoesNotShowIt(String line) {
    assertThatThrownBy(() -> job("url: u\n    " + line))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining("line")
        .extracting(ExceptionUtils::getStackTrace)
        .asString()
        .doesNotContain("hunter2");
  }
}
