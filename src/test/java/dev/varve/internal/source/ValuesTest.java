package dev.varve.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.source.shape.Conversion;
import dev.varve.internal.source.shape.ConversionRules;
import dev.varve.job.ColumnType;
import java.time.ZoneId;
import java.util.Locale;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Single values from text, in a job whose zone is Berlin's. */
class ValuesTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          007                           | bigint        |                    |       | 7
          12.0                          | int           |                    |       | 12
          −5                            | int           |                    |       | -5
          １２                          | int           |                    |       | 12
          1.2345E+3                     | decimal(12,2) |                    |       | 1234.50
          1.234                         | decimal(12,3) |                    |       | 1.234
          1.500                         | decimal(12,2) |                    | en    | 1.50
          1,234.5                       | decimal(12,2) |                    | en    | 1234.50
          12,34,567                     | int           |                    | en-IN | 1234567
          1.234,5                       | decimal(12,2) |                    | de    | 1234.50
          1.000                         | int           |                    | de    | 1000
          1 234,5                       | decimal(12,2) |                    | fr    | 1234.50
          1'234.5                       | decimal(12,2) |                    | de-CH | 1234.50
          0.1                           | double        |                    |       | 0.1
          0.10000000000000001           | double        |                    |       | 0.1
          0.1                           | float         |                    |       | 0.1
          -inf                          | double        |                    |       | -Infinity
          TRUE                          | boolean       |                    |       | true
          n                             | boolean       |                    |       | false
          2024-02-29                    | date          |                    |       | 2024-02-29
          2024/02/29                    | date          |                    |       | 2024-02-29
          2024-02-29 00:00:00           | date          |                    |       | 2024-02-29
          14 Mar 2024                   | date          |                    |       | 2024-03-14
          04-MAR-2024                   | date          |                    |       | 2024-03-04
          March 4, 2024                 | date          |                    |       | 2024-03-04
          1 März 2024                   | date          |                    | de    | 2024-03-01
          01/02/2024                    | date          | dd/MM/yyyy         |       | 2024-02-01
          1 MÄRZ 2024                   | date          | d MMMM yyyy        | de    | 2024-03-01
          2024-07-01                    | timestamp     |                    |       | 2024-06-30T22:00:00Z
          2024-07-01T10:20:30           | timestamp     |                    |       | 2024-07-01T08:20:30Z
          2024-07-01 10:00              | timestamp     |                    |       | 2024-07-01T08:00:00Z
          2024-07-01T10:00:00.123456Z   | timestamp     |                    |       | 2024-07-01T10:00:00.123456Z
          2024-07-01 10:00:00+05:30     | timestamp     |                    |       | 2024-07-01T04:30:00Z
          2024-07-01 10:00:00 +0530     | timestamp     |                    |       | 2024-07-01T04:30:00Z
          2024-07-01 10:00:00-03        | timestamp     |                    |       | 2024-07-01T13:00:00Z
          2024-07-01 10:00:00 UTC       | timestamp     |                    |       | 2024-07-01T10:00:00Z
          2024-10-27 02:30:00           | timestamp_ntz |                    |       | 2024-10-27T02:30
          7/1/2024 1:05 pm              | timestamp     | M/d/yyyy h:mm a    |       | 2024-07-01T11:05:00Z
          """)
  void reads(String text, String type, String format, String locale, String expected) {
    assertThat(conversion(type, format, locale).apply(text)).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1.5                           | int           |                 |    | without loss
          3000000000                    | int           |                 |    | without loss
          1.55                          | decimal(2,1)  |                 |    | without loss
          100                           | decimal(3,1)  |                 |    | without loss
          1e999999999                   | decimal(9,1)  |                 |    | without loss
          9007199254740993              | double        |                 |    | without loss
          1e-999                        | double        |                 |    | without loss
          16777217                      | float         |                 |    | without loss
          1.23457E+11                   | bigint        |                 |    | spreadsheet
          1.000                         | int           |                 |    | locale
          1,234                         | decimal(12,3) |                 |    | locale
          12,5                          | double        |                 |    | locale
          (5)                           | int           |                 |    | plain number
          NaN                           | decimal(12,2) |                 |    | plain number
          1.5                           | decimal(12,2) |                 | de | locale de
          1,5                           | decimal(12,2) |                 | en | locale en
          maybe                         | boolean       |                 |    | neither
          01/02/2024                    | date          |                 |    | format
          04-MAR-24                     | date          |                 |    | format
          10:00                         | date          |                 |    | format
          45352                         | date          |                 |    | format
          2024                          | date          |                 |    | format
          2024-01-01 25:00:00           | timestamp     |                 |    | format
          -2024-01-01                   | date          |                 |    | format
          +2024-01-01                   | date          |                 |    | format
          +12024-01-01 10:00            | timestamp     |                 |    | format
          12024-01-01                   | date          |                 |    | format
          1 Mar -2024                   | date          |                 |    | format
          01/02/-2024                   | date          | dd/MM/uuuu      |    | dd/MM/uuuu
          01/02/+12024                  | date          | dd/MM/yyyy      |    | dd/MM/yyyy
          1/2/20244                     | date          | d/M/y           |    | d/M/y
          2023-02-29                    | date          |                 |    | format
          2024-01-01 10:00              | date          |                 |    | time of day
          31/02/2024                    | date          | dd/MM/yyyy      |    | dd/MM/yyyy
          01/02/24                      | date          | dd/MM/yyyy      |    | dd/MM/yyyy
          1/2/2024 03:00                | timestamp     | d/M/yyyy hh:mm  |    | hh:mm
          2024-03-31 02:30:00           | timestamp     |                 |    | does not exist
          2024-10-27 02:30:00           | timestamp     |                 |    | occurs twice
          2024-01-01T00:00:00.0000001Z  | timestamp     |                 |    | microseconds
          """)
  void refuses(String text, String type, String format, String locale, String why) {
    Conversion conversion = conversion(type, format, locale);

    assertThat(conversion.orNull(text)).isNull();
    assertThat(conversion.whyNot(text).orElseThrow()).hasMessageContaining(why);
  }

  private static Conversion conversion(String type, String format, String locale) {
    DataType to = DataType.fromDDL(type);
    ColumnType declared =
        new ColumnType(to, format, locale == null ? null : Locale.forLanguageTag(locale), false);
    return new ConversionRules("a.csv", false, "c", declared, ZoneId.of("Europe/Berlin"))
        .between(DataTypes.StringType, to);
  }
}
