package dev.varve.plan;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Grain;
import dev.varve.model.KeyFilter;
import dev.varve.model.Observations;
import dev.varve.model.Resources;
import dev.varve.model.Versions;
import java.io.Serializable;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.broadcast.Broadcast;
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

  /** Returns nothing where only keys can tell: a member occurs twice, or two share a key hash. */
  Optional<Flagged> flag(Observations observations, Dataset<Row> present, Grain grain) {
    Instant asOf = observations.extracts().get(0).asOf();
    long tick = grain.tick(asOf);
    List<long[]> stored =
        collectHashes(present.where(col(Versions.START).leq(tick).and(col(Versions.END).gt(tick))));
    long members = stored.stream().mapToLong(pairs -> pairs.length / 2).sum();
    Optional<HashIndex> built = index(stored, members);
    if (built.isEmpty()) {
      return Optional.empty();
    }
    Broadcast<HashIndex> index = resources.broadcast(built.get());

    PerTask<Sightings> sightings = new PerTask<>(present.sparkSession(), Sightings::new);
    UDF2<Long, Long, Boolean> differs =
        (key, value) -> sightings.local().differs(index.value(), key, value);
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
    if (same.intersects(changed)) {
      return Optional.empty();
    }

    Column flagged = same.cardinality() == members ? lit(false) : notAmong(same, index);
    if (strangers > 0) {
      // A member that is not current may still have closed versions, a placeholder or events.
      KeyFilter keys = KeyFilter.of(differing, hashes.key(), strangers + changed.cardinality());
      flagged = flagged.or(notIn(index).and(keys.test(resources::broadcast, hashes.key())));
    }
    Map<Integer, Long> skippedRows = Map.of(0, skipped);
    return Optional.of(new Flagged(differing, flagged, asOf, () -> skippedRows));
  }

  /** Key and value hashes in turns, as one array per partition. */
  private List<long[]> collectHashes(Dataset<Row> versions) {
    return versions
        .select(hashes.key(), coalesce(col(Versions.HASH), lit(NO_HASH)))
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitions(
            rows -> {
              LongStream.Builder pairs = LongStream.builder();
              while (rows.hasNext()) {
                InternalRow row = rows.next();
                pairs.add(row.getLong(0)).add(row.getLong(1));
              }
              return List.of(pairs.build().toArray()).iterator();
            })
        .collect();
  }

  private static Optional<HashIndex> index(List<long[]> stored, long members) {
    HashIndex index = new HashIndex(members);
    for (long[] pairs : stored) {
      for (int i = 0; i < pairs.length; i += 2) {
        if (!index.add(pairs[i], pairs[i + 1])) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(index);
  }

  /** True for the indexed members that changed or are absent. */
  private Column notAmong(BitSet same, Broadcast<HashIndex> index) {
    Broadcast<BitSet> unchanged = resources.broadcast(same);
    return test(
        key -> {
          int slot = index.value().find(key);
          return slot != HashIndex.ABSENT && !unchanged.value().get(slot);
        });
  }

  private Column notIn(Broadcast<HashIndex> index) {
    return test(key -> index.value().find(key) == HashIndex.ABSENT);
  }

  private Column test(UDF1<Long, Boolean> keyHash) {
    return udf(keyHash, DataTypes.BooleanType).apply(hashes.key());
  }

  /** The members that one task saw. It grows with the task's rows, not with the index. */
  private static final class Sightings implements Serializable {

    private static final long serialVersionUID = 1L;

    /** A slot for an unchanged member, and its complement for a changed one. */
    private int[] slots = new int[64];

    private int count;
    private long strangers;

    boolean differs(HashIndex index, long key, long value) {
      int slot = index.find(key);
      if (slot == HashIndex.ABSENT) {
        strangers++;
        return true;
      }
      boolean differs = value == NO_HASH || value != index.value(slot);
      if (count == slots.length) {
        slots = Arrays.copyOf(slots, count + count / 2);
      }
      slots[count++] = differs ? ~slot : slot;
      return differs;
    }

    /** Marks the slots seen, and returns the number of unchanged rows. */
    long addTo(BitSet same, BitSet changed) {
      long unchanged = 0;
      for (int i = 0; i < count; i++) {
        if (slots[i] < 0) {
          changed.set(~slots[i]);
        } else {
          same.set(slots[i]);
          unchanged++;
        }
      }
      return unchanged;
    }
  }
}
