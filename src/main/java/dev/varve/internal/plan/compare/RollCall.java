package dev.varve.internal.plan.compare;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.spark.SharedValue;
import java.io.Serializable;
import java.util.BitSet;
import java.util.PrimitiveIterator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** Which members of a {@link HashIndex} a snapshot lists. It is no record, for Kryo's sake. */
final class RollCall implements Serializable {

  private static final long serialVersionUID = 1L;

  private final RoaringBitmap positions;
  private final long rows;
  private final long strangers;

  private RollCall(RoaringBitmap positions, long rows, long strangers) {
    this.positions = positions;
    this.rows = rows;
    this.strangers = strangers;
  }

  /** Takes one key hash for each row of the snapshot. */
  static RollCall of(Dataset<Row> keys, SharedValue<HashIndex> index) {
    return InternalRows.foldLongs(keys, partition -> of(partition, index.get()))
        .fold(new RollCall(new RoaringBitmap(), 0, 0), RollCall::plus);
  }

  private static RollCall of(PrimitiveIterator.OfLong keys, HashIndex index) {
    BitSet positions = new BitSet();
    long rows = 0;
    long strangers = 0;
    for (int next = 0; keys.hasNext(); rows++) {
      int position = index.find(keys.nextLong(), next);
      if (position == HashIndex.ABSENT) {
        strangers++;
      } else {
        positions.set(position);
        next = position + 1;
      }
    }
    return new RollCall(BitSetUtil.bitmapOf(positions), rows, strangers);
  }

  private RollCall plus(RollCall other) {
    return new RollCall(
        RoaringBitmap.or(positions, other.positions),
        rows + other.rows,
        strangers + other.strangers);
  }

  /** The positions, in the index, of the members listed. */
  RoaringBitmap positions() {
    return positions;
  }

  long rows() {
    return rows;
  }

  /** The rows of members that the index lacks. */
  long strangers() {
    return strangers;
  }

  /** Whether one of the index's members is listed twice. */
  boolean hasRepeats() {
    return rows - strangers > positions.getLongCardinality();
  }
}
