package dev.varve.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

  @Test
  void masksAJobsSecretsWhereverTheyStand() {
    Job job = job("url: jdbc:x://db/s?password=a%26b12\n    accessToken: t0k en!\n    pwd: ab");

    assertThat(Secrets.redact("a%26b12, a&b12, t0k en! and ab in table", job))
        .isEqualTo("***, ***, *** and *** in table");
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
