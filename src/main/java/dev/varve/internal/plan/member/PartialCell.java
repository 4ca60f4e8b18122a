package dev.varve.internal.plan.member;

import dev.varve.internal.history.Partial;
import dev.varve.internal.plan.member.GainedFields.Gained;
import dev.varve.internal.schema.FieldPath;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A cell that knows which of its column's gained fields were not observed. They are null in it. */
final class PartialCell extends Cells.ByContent implements Partial {

  private final List<Gained> gained;
  private final List<Gained> unknown;

  private PartialCell(Cells.ByContent cell, List<Gained> gained, List<Gained> unknown) {
    super(cell.value, cell.type, cell.source);
    this.gained = gained;
    this.unknown = unknown;
  }

  /** A value shows that its field was observed, whatever {@code unobserved} says. */
  static PartialCell of(Cells.ByContent cell, List<Gained> gained, Predicate<Gained> unobserved) {
    List<Gained> unknown =
        gained.stream()
            .filter(unobserved)
            .filter(it -> without(cell, List.of(it)).equals(cell))
            .toList();
    return new PartialCell(cell, gained, unknown);
  }

  @Override
  public boolean isWhole() {
    return unknown.isEmpty();
  }

  @Override
  public boolean contradicts(Partial other) {
    PartialCell that = (PartialCell) other;
    return !without(this, that.unknown).equals(without(that, unknown));
  }

  @Override
  public boolean filledBy(Partial other) {
    List<Gained> left = ((PartialCell) other).unknown;
    return left.size() < unknown.size() && unknown.containsAll(left) && !contradicts(other);
  }

  @Override
  public List<Long> debuts() {
    return gained.stream().map(Gained::debutTick).toList();
  }

  @Override
  public Partial before(long debut) {
    List<Gained> later =
        gained.stream().filter(it -> it.debutTick() == debut || unknown.contains(it)).toList();
    return new PartialCell(without(this, later), gained, later);
  }

  private static Cells.ByContent without(Cells.ByContent cell, List<Gained> fields) {
    Object value = cell.value;
    for (Gained it : fields) {
      value = blank(value, cell.type, it.field().path());
    }
    return new Cells.ByContent(value, cell.type, cell.source);
  }

  /** A copy with null wherever a path leads. */
  private static Object blank(Object value, DataType type, List<String> path) {
    List<String> rest = path.subList(1, path.size());
    if (type instanceof ArrayType array) {
      return blankEach((ArrayData) value, array.elementType(), rest);
    }
    if (type instanceof MapType map) {
      ArrayData keys = ((MapData) value).keyArray();
      ArrayData values = ((MapData) value).valueArray();
      return path.get(0).equals(FieldPath.KEY)
          ? new ArrayBasedMapData(blankEach(keys, map.keyType(), rest), values)
          : new ArrayBasedMapData(keys, blankEach(values, map.valueType(), rest));
    }
    StructType struct = (StructType) type;
    InternalRow row = (InternalRow) value;
    @Nullable Object[] cells = new Object[struct.length()];
    Arrays.setAll(cells, i -> row.isNullAt(i) ? null : row.get(i, struct.apply(i).dataType()));
    int at = struct.fieldIndex(path.get(0));
    cells[at] = blankAt(row, at, struct.apply(at).dataType(), rest);
    return new GenericInternalRow(cells);
  }

  private static ArrayData blankEach(ArrayData items, DataType type, List<String> path) {
    @Nullable Object[] cells = new Object[items.numElements()];
    Arrays.setAll(cells, i -> blankAt(items, i, type, path));
    return new GenericArrayData(cells);
  }

  private static @Nullable Object blankAt(
      SpecializedGetters parent, int index, DataType type, List<String> path) {
    return path.isEmpty() || parent.isNullAt(index)
        ? null
        : blank(parent.get(index, type), type, path);
  }
}
