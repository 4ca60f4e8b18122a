package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The source and the table, as every way of comparing sees them. */
public record Sides(
    SourceBatch source, StoredDimension stored, Hashes hashes, Grain grain, LoadCache cache) {

  SparkSession spark() {
    return source.rows().sparkSession();
  }

  List<Extract> snapshots() {
    return source.extracts().stream().filter(Extract::isSnapshot).toList();
  }

  /** The snapshot, if the source is one and nothing else. */
  Optional<Extract> onlySnapshot() {
    return source.extracts().size() == 1 ? snapshots().stream().findAny() : Optional.empty();
  }

  /** The hash of a source row's values, or null in a bad row. */
  Column sourceHash() {
    return when(col(SourceBatch.PROBLEM).isNull(), hashes.values());
  }

  /**
   * The versions that say their member was there, with null for a hash that is not to be trusted.
   */
  Dataset<Row> presentVersions() {
    Dataset<Row> present =
        stored
            .versions()
            .orElseThrow()
            .where(Validity.showsMember(col(VersionColumns.DELETED), col(VersionColumns.INFERRED)));
    // Another writer may have changed values and left their hash.
    Column hash = col(VersionColumns.HASH);
    return stored.totals().hashesTrusted()
        ? present
        : present.withColumn(VersionColumns.HASH, when(hash.equalTo(hashes.values()), hash));
  }

  /** A time that no observation is older than. */
  Instant earliest(@Nullable Instant oldestRow) {
    return Stream.concat(
            source.extracts().stream().map(Extract::asOf), Stream.ofNullable(oldestRow))
        .min(Comparator.naturalOrder())
        .orElseGet(Instant::now);
  }
}
