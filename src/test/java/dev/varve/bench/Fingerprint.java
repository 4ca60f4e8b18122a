package dev.varve.bench;

import static org.apache.spark.sql.functions.bit_xor;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.xxhash64;

import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A count and a hash of rows in any order, by which results are compared. */
final class Fingerprint {

  private Fingerprint() {}

  /** Covers the key, every attribute, both times and the flag. Surrogate keys may differ. */
  static String ofVersions(Dataset<Row> versions, Feed feed) {
    return of(
        versions,
        Stream.concat(
                Stream.of(feed.schema().fieldNames()),
                Stream.of("valid_from", "valid_to", "is_current"))
            .toArray(String[]::new));
  }

  static String of(Dataset<Row> rows, String... columns) {
    Column hash = xxhash64(Stream.of(columns).map(name -> col(name)).toArray(Column[]::new));
    Row sums = rows.agg(count(lit(1)), bit_xor(hash)).first();
    return "%s rows with hash %s".formatted(sums.get(0), sums.get(1));
  }

  static void require(String side, Object found, Object expected) {
    if (!found.equals(expected)) {
      throw new IllegalStateException("%s gave %s, not %s.".formatted(side, found, expected));
    }
  }
}
