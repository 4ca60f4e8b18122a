package dev.varve.table;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import dev.varve.model.ChangeSet;
import dev.varve.model.Resources;
import dev.varve.model.Shared;
import dev.varve.model.Versions;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The stored rows that a change set updates or removes, as a test on their surrogate keys. */
final class Touched {

  private Touched() {}

  /** Goes by the keys' low 32 bits, so beyond four billion keys it lets some other rows through. */
  static Column test(ChangeSet changes, Column id, Resources resources) {
    RoaringBitmap keys =
        changes
            .rows()
            .where(col(ChangeSet.ACTION).notEqual(ChangeSet.INSERT))
            .select(Versions.ID)
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(
                rows -> {
                  RoaringBitmap some = new RoaringBitmap();
                  rows.forEachRemaining(row -> some.add((int) row.getLong(0)));
                  return List.of(some).iterator();
                })
            .reduce((left, right) -> RoaringBitmap.or(left, right));
    Shared<RoaringBitmap> shared = resources.broadcast(keys);
    UDF1<@Nullable Long, Boolean> test =
        key -> key != null && shared.get().contains(key.intValue());
    return udf(test, DataTypes.BooleanType).apply(id.cast(DataTypes.LongType));
  }
}
