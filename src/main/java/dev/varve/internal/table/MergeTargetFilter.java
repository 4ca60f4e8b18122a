package dev.varve.internal.table;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.SharedValue;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The stored rows that a change set updates or removes, as a test on their surrogate keys. */
public final class MergeTargetFilter {

  private MergeTargetFilter() {}

  /** Goes by the keys' low 32 bits, so beyond four billion keys it lets some other rows through. */
  public static Column test(ChangeSet changes, Column id, LoadCache cache) {
    Dataset<Row> ids =
        changes
            .rows()
            .where(col(ChangeSet.ACTION).notEqual(ChangeSet.INSERT))
            .select(VersionColumns.ID);
    RoaringBitmap keys =
        InternalRows.foldLongs(
                ids,
                partition -> {
                  RoaringBitmap some = new RoaringBitmap();
                  partition.forEachRemaining((long each) -> some.add((int) each));
                  return some;
                })
            .reduce((left, right) -> RoaringBitmap.or(left, right));
    SharedValue<RoaringBitmap> shared = cache.broadcast(keys);
    UDF1<@Nullable Long, Boolean> test =
        key -> key != null && shared.get().contains(key.intValue());
    return udf(test, DataTypes.BooleanType).apply(id.cast(DataTypes.LongType));
  }
}
