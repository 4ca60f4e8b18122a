package dev.varve.internal.lookup;

import static dev.varve.internal.lookup.Intervals.START;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.spark.SharedValue;
import dev.varve.internal.table.VersionWindow;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;

/**
 * Cuts long histories into buckets of a few versions each. A join on the key alone tries every
 * version of a member for each of its facts, all in one task; on key and bucket it tries a few, and
 * a busy member's facts spread over many tasks.
 *
 * <p>Members are known here by a hash. Two with the same hash share their cuts, which can only cost
 * time, since facts and versions are put into buckets by the same function.
 *
 * <p>This is no record, since Spark's Kryo could not broadcast one.
 */
final class Buckets implements Serializable {

  private static final long serialVersionUID = 1L;

  private static final int VERSIONS_PER_BUCKET = 16;

  /** The driver holds all cuts, so in a huge table the buckets grow instead. */
  private static final int MOST_CUTS = 500_000;

  /** The hashes of the members that are cut, in order. */
  private final long[] members;

  /** For each of them, the ticks at which a new bucket starts, in order. */
  private final long[][] cuts;

  private Buckets(long[] members, long[][] cuts) {
    this.members = members;
    this.cuts = cuts;
  }

  /** Finds the cuts, and in the same pass refuses overlaps, which would multiply facts. */
  static Buckets survey(Intervals intervals, String table) {
    long size = Math.max(VERSIONS_PER_BUCKET, intervals.count() / MOST_CUTS + 1);
    Column[] key = intervals.keyColumns();
    VersionWindow history = intervals.window();
    Dataset<Row> places =
        intervals
            .rows()
            .withColumns(Map.of("place", history.place(), "overlaps", history.overlapsEarlier()));
    Column cut = col("place").gt(1).and(col("place").mod(size).equalTo(1));
    // There are fewer cuts than this, so a list that is cut short has an overlap in it.
    List<Row> found =
        places
            .where(cut.or(col("overlaps")))
            .select(xxhash64(key).as("member"), col(START), col("overlaps"), col(Intervals.ID))
            .takeAsList(2 * MOST_CUTS);
    Search.requireNoOverlaps(
        found.stream()
            .filter(row -> row.<Boolean>getAs("overlaps"))
            .map(row -> row.<Long>getAs(Intervals.ID))
            .toList(),
        table);

    Map<Long, List<Row>> byMember =
        found.stream()
            .collect(groupingBy(row -> row.<Long>getAs("member"), TreeMap::new, toList()));
    return new Buckets(
        byMember.keySet().stream().mapToLong(Long::longValue).toArray(),
        byMember.values().stream()
            .map(
                rows ->
                    rows.stream()
                        .mapToLong(row -> row.<Long>getAs(START))
                        .sorted()
                        .distinct()
                        .toArray())
            .toArray(long[][]::new));
  }

  boolean isEmpty() {
    return members.length == 0;
  }

  int bucket(long member, long tick) {
    int position = Arrays.binarySearch(members, member);
    if (position < 0) {
      return 0;
    }
    int cut = Arrays.binarySearch(cuts[position], tick);
    return cut < 0 ? -cut - 1 : cut + 1;
  }

  /** A function from a key's columns and a tick to their bucket. */
  BiFunction<Column[], Column, Column> function(SparkSession spark) {
    SharedValue<Buckets> shared = SharedValue.of(spark, this);
    UDF2<Long, Long, Integer> search = (member, tick) -> shared.get().bucket(member, tick);
    UserDefinedFunction bucket = udf(search, DataTypes.IntegerType).asNonNullable();
    return (key, tick) -> bucket.apply(xxhash64(key), coalesce(tick, lit(0L)));
  }
}
