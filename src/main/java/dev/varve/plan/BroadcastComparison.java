package dev.varve.plan;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Grain;
import dev.varve.model.Observations;
import dev.varve.model.Resources;
import dev.varve.model.Shared;
import dev.varve.model.Versions;
import java.io.Serializable;
import java.nio.LongBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;

/**
 * Compares one snapshot with a broadcast of the stored hashes: no shuffle, and one read of the
 * source, which keeps the rows that differ.
 */
record BroadcastComparison(Hashes hashes, Resources resources) {

  /** Stands for a hash that is missing or of a bad row. It matches nothing. */
  private static final long NO_HASH = 0;

  /**
   * Returns nothing where only keys can tell, as when a member occurs twice or two share a key
   * hash, or where more members are new than the table had.
   */
  Optional<Flagged> flag(Observations observations, Dataset<Row> present, Grain grain) {
    Instant asOf = observations.extracts().get(0).asOf();
    long tick = grain.tick(asOf);
    Optional<HashIndex> built =
        HashIndex.of(
            collect(
                present
                    .where(col(Versions.START).leq(tick).and(col(Versions.END).gt(tick)))
                    .select(hashes.key(), coalesce(col(Versions.HASH), lit(NO_HASH)))));
    if (built.isEmpty()) {
      return Optional.empty();
    }
    HashIndex stored = built.get();
    Shared<HashIndex> index = resources.broadcast(stored);

    PerTask<Sightings> sightings = new PerTask<>(present.sparkSession(), Sightings::new);
    UDF2<Long, Long, Boolean> differs =
        (key, value) -> sightings.local().differs(index.get(), key, value);
    Column value = when(col(Observations.PROBLEM).isNull(), hashes.values()).otherwise(NO_HASH);
    Dataset<Row> differing =
        resources.materialise(
            observations
                .rows()
                .where(
                    udf(differs, DataTypes.BooleanType)
                        .asNondeterministic()
                        .apply(hashes.key(), value)));

    BitSet same = new BitSet();
    BitSet changed = new BitSet();
    long skipped = 0;
    long strangers = 0;
    for (Sightings task : sightings.results().values()) {
      skipped += task.addTo(same, changed);
      strangers += task.strangers;
    }
    if (same.intersects(changed) || skipped > same.cardinality() || strangers > stored.size()) {
      return Optional.empty();
    }

    LongStream members = stored.keysExcept(same);
    if (strangers > 0) {
      // A member that is not current may still have closed versions, a placeholder or events.
      members =
          LongStream.concat(
              members,
              LongStream.of(collect(differing.select(hashes.key())))
                  .filter(key -> stored.find(key, 0) == HashIndex.ABSENT));
    }
    Map<Integer, Long> skippedRows = Map.of(0, skipped);
    return Optional.of(new Flagged(differing, isAmong(members), asOf, () -> skippedRows));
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
    Shared<KeySet> shared = resources.broadcast(set);
    UDF1<Long, Boolean> found = key -> shared.get().contains(key);
    return udf(found, DataTypes.BooleanType).apply(hashes.key());
  }

  /** The members that one task saw. It grows with the task's rows, not with the index. */
  private static final class Sightings implements Serializable {

    private static final long serialVersionUID = 1L;

    /** A position for an unchanged member, and its complement for a changed one. */
    private int[] positions = new int[64];

    private int count;
    private int next;
    private long strangers;

    boolean differs(HashIndex index, long key, long value) {
      int position = index.find(key, next);
      if (position == HashIndex.ABSENT) {
        strangers++;
        return true;
      }
      next = position + 1;
      boolean differs = value == NO_HASH || value != index.value(position);
      if (count == positions.length) {
        positions = Arrays.copyOf(positions, count + count / 2);
      }
      positions[count++] = differs ? ~position : position;
      return differs;
    }

    /** Marks the positions seen, and returns the number of unchanged rows. */
    long addTo(BitSet same, BitSet changed) {
      long unchanged = 0;
      for (int i = 0; i < count; i++) {
        if (positions[i] < 0) {
          changed.set(~positions[i]);
        } else {
          same.set(positions[i]);
          unchanged++;
        }
      }
      return unchanged;
    }
  }
}
