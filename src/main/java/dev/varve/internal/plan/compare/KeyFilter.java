package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.SharedValue;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.sketch.BloomFilter;
import org.jspecify.annotations.Nullable;

/**
 * Drops nearly all rows whose key is not among some given ones, inside a scan and so before any
 * shuffle. It is a Bloom filter of bounded size: with very many keys it drops fewer rows.
 */
public final class KeyFilter {

  private static final long BITS_PER_KEY = 20;
  private static final long MOST_BITS = 8L * (128 << 20);
  private static final int FAN_IN = 3;

  /** A filter sized for three keys lets one row in fifty through. */
  private static final long FEWEST_KEYS = 10_000;

  private final @Nullable BloomFilter bloom;

  private KeyFilter(@Nullable BloomFilter bloom) {
    this.bloom = bloom;
  }

  /** A filter for the keys of some rows, which are read twice and so should be cached. */
  public static KeyFilter of(Dataset<Row> rows, Column key) {
    return of(rows, key, InternalRows.compute(rows));
  }

  /** A filter for about {@code count} values of {@code key}, a long that is never null. */
  static KeyFilter of(Dataset<Row> rows, Column key, long count) {
    if (count == 0) {
      return new KeyFilter(null);
    }
    long room = Math.max(count, FEWEST_KEYS);
    long bits = Math.min(room * BITS_PER_KEY, MOST_BITS);
    JavaRDD<BloomFilter> parts =
        InternalRows.foldLongs(
            rows.select(key),
            keys -> {
              BloomFilter bloom = BloomFilter.create(room, bits);
              keys.forEachRemaining((long each) -> bloom.putLong(each));
              return bloom;
            });
    return new KeyFilter(merge(parts, BloomFilter::mergeInPlace));
  }

  /**
   * Every part has the full size, so the executors merge them until few are left for the driver.
   */
  static <T> T merge(JavaRDD<T> parts, Function2<T, T, T> both) {
    int depth = (int) Math.ceil(Math.log(parts.getNumPartitions()) / Math.log(FAN_IN));
    return parts.treeReduce(both, Math.max(1, depth));
  }

  /** A test with no false positives, among so few keys that the driver can hold them. */
  public static Column isAmong(Column key, Dataset<Long> keys, LoadCache cache) {
    SharedValue<KeySet> set =
        cache.broadcast(new KeySet(keys.collectAsList().stream().mapToLong(it -> it).toArray()));
    UDF1<Long, Boolean> test = each -> set.get().contains(each);
    return udf(test, DataTypes.BooleanType).apply(key);
  }

  public boolean isEmpty() {
    return bloom == null;
  }

  /** True wherever {@code key} is one of the filter's, and in few other rows. */
  public Column test(LoadCache cache, Column key) {
    if (bloom == null) {
      return lit(false);
    }
    SharedValue<BloomFilter> shared = cache.broadcast(bloom);
    UDF1<Long, Boolean> test = it -> shared.get().mightContainLong(it);
    return udf(test, DataTypes.BooleanType).apply(key);
  }
}
