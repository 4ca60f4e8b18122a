package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.SharedValue;
import java.nio.LongBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;

/**
 * Compares one snapshot with a broadcast of the stored hashes, and shuffles nothing. A read of the
 * source's keys finds the members that are absent, and a read of its rows keeps those that differ.
 */
record BroadcastComparison(Hashes hashes, LoadCache resources) {

  /** Stands for a hash that is missing or of a bad row. It matches nothing. */
  private static final long NO_HASH = 0;

  /**
   * Returns nothing where only keys can tell, as when a member occurs twice or two share a key
   * hash, or where more members are new than the table had.
   */
  Optional<Flagged> flag(SourceBatch observations, Dataset<Row> present, Grain grain) {
    Instant asOf = observations.extracts().get(0).asOf();
    long tick = grain.tick(asOf);
    HashIndex stored =
        new HashIndex(
            collect(
                present
                    .where(
                        col(VersionColumns.START).leq(tick).and(col(VersionColumns.END).gt(tick)))
                    .select(hashes.key(), coalesce(col(VersionColumns.HASH), lit(NO_HASH)))));
    // Indexing and broadcasting each keep one core of the driver busy.
    CompletableFuture<Boolean> usable = CompletableFuture.supplyAsync(stored::isUsable);
    SharedValue<HashIndex> index = resources.broadcast(stored);
    if (!usable.join()) {
      return Optional.empty();
    }

    RollCall listed = RollCall.of(observations.rows().select(hashes.key()), index);
    if (listed.hasRepeats() || listed.strangers() > stored.size()) {
      return Optional.empty();
    }

    Column value = when(col(SourceBatch.PROBLEM).isNull(), hashes.values()).otherwise(NO_HASH);
    Column differs =
        udf(new Differs(index), DataTypes.BooleanType)
            .asNondeterministic()
            .apply(hashes.key(), value);
    Dataset<Row> differing = observations.rows().where(differs);
    differing = LoadCache.frame(resources.cache(differing), differing);
    long[] keys = collect(differing.select(hashes.key()));

    Column members =
        isAmong(LongStream.concat(LongStream.of(keys), stored.keysExcept(listed.positions())));
    return Optional.of(
        new Flagged(differing, members, asOf, Map.of(0, listed.rows() - keys.length)));
  }

  /** All cells of rows of longs, row by row. */
  private static long[] collect(Dataset<Row> hashes) {
    int width = hashes.columns().length;
    List<long[]> partitions =
        hashes
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(
                rows -> {
                  LongStream.Builder cells = LongStream.builder();
                  while (rows.hasNext()) {
                    InternalRow row = rows.next();
                    for (int i = 0; i < width; i++) {
                      cells.add(row.getLong(i));
                    }
                  }
                  return List.of(cells.build().toArray()).iterator();
                })
            .collect();
    LongBuffer all = LongBuffer.allocate(partitions.stream().mapToInt(it -> it.length).sum());
    partitions.forEach(all::put);
    return all.array();
  }

  /** Exact, unlike a {@link KeyFilter}: an unchanged member that passed would seem absent. */
  private Column isAmong(LongStream keys) {
    KeySet set = new KeySet(keys.toArray());
    if (set.isEmpty()) {
      return lit(false);
    }
    SharedValue<KeySet> shared = resources.broadcast(set);
    UDF1<Long, Boolean> found = key -> shared.get().contains(key);
    return udf(found, DataTypes.BooleanType).apply(hashes.key());
  }

  /** Whether a row is new, bad or not as the index has it. */
  private static final class Differs implements UDF2<Long, Long, Boolean> {

    private static final long serialVersionUID = 1L;

    private final SharedValue<HashIndex> index;

    /** Where to look first. It saves time, and has no say in the answer. */
    private int next;

    Differs(SharedValue<HashIndex> index) {
      this.index = index;
    }

    @Override
    public Boolean call(Long key, Long value) {
      int position = index.get().find(key, next);
      if (position == HashIndex.ABSENT) {
        return true;
      }
      next = position + 1;
      return value == NO_HASH || value != index.get().value(position);
    }
  }
}
