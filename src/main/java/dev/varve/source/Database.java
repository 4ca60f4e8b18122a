package dev.varve.source;

import dev.varve.job.Location;
import dev.varve.job.Secrets;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A JDBC source. */
final class Database {

  private Database() {}

  static String name(Location.Jdbc jdbc) {
    return jdbc.options().entrySet().stream()
        .filter(it -> it.getKey().equalsIgnoreCase("dbtable"))
        .map(Map.Entry::getValue)
        .filter(table -> !table.contains("("))
        .map(table -> "database table " + table)
        .findAny()
        .orElse("the database query");
  }

  static Dataset<Row> read(Reading reading, Location.Jdbc jdbc) {
    try {
      return reading
          .resources()
          .freeze(
              reading
                  .spark()
                  .read()
                  .format("jdbc")
                  // Otherwise a time without a zone would depend on the zone of the JVM that reads
                  // it.
                  .option("preferTimestampNTZ", true)
                  // Otherwise PostgreSQL's driver holds the whole table in memory.
                  .option("fetchsize", 10_000)
                  .options(jdbc.options())
                  .load());
    } catch (Exception e) { // The cause is left behind, because drivers quote URLs in messages.
      String message =
          "Cannot read %s: %s. Check the source's jdbc options, and that the driver's jar is on the class path."
              .formatted(
                  name(jdbc), ReadFailures.firstLine(Secrets.redact(reason(e), reading.job())));
      if (ExceptionUtils.indexOfType(e, IOException.class) >= 0) {
        // An outage, after which a scheduler should try again, is no fault of the data.
        throw new UncheckedIOException(message, new IOException(message));
      }
      throw new RefusedException(message);
    }
  }

  private static String reason(Exception failure) {
    List<Throwable> causes = ExceptionUtils.getThrowableList(failure);
    Throwable telling =
        causes.stream()
            .filter(SQLException.class::isInstance)
            .findFirst()
            .orElse(causes.get(causes.size() - 1));
    return telling instanceof ClassNotFoundException
        ? "there is no class " + telling.getMessage()
        : String.valueOf(telling.getMessage());
  }
}
