package dev.varve.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.source.Folder.Read;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

/** A database for which Spark has no special care. */
class DerbyTest {

  private final Folder folder = new Folder();

  @Test
  void aTimeWithoutAZoneIsTheSameInAJvmOfAnyZone() throws SQLException {
    System.setProperty("derby.stream.error.file", folder.path("derby.log"));
    String url = "jdbc:derby:memory:clocks";
    try (Connection connection = DriverManager.getConnection(url + ";create=true");
        Statement sql = connection.createStatement()) {
      sql.execute("create table shops (id char(6), seen timestamp, opens time, born date)");
      sql.execute(
          """
          insert into shops values
            ('winter', '2024-01-01 09:00:00.123456', '09:00:00', '2024-01-01'),
            ('gap', '2024-03-31 02:30:00', '00:30:00', '2024-03-31'),
            ('old', '1500-03-01 09:00:00', null, '1500-03-01'),
            ('none', null, null, null)""");
    }
    String job =
        """
        snapshots:
          jdbc: {url: '%s', dbtable: shops, partitionColumn: born, numPartitions: 2,
            lowerBound: '2024-01-01', upperBound: '2024-04-01'}""";

    Read read = InZone.berlin(() -> folder.read(job.formatted(url)));

    assertThat(read.good())
        .containsExactlyInAnyOrder(
            "winter: 2024-01-01T09:00:00.123456|1970-01-01T09:00|2024-01-01",
            "gap: 2024-03-31T02:30|1970-01-01T00:30|2024-03-31",
            "old: 1500-03-01T09:00|null|1500-03-01",
            "none: null|null|null");
  }
}
