package dev.varve.internal.join;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.source.shape.TextKeys;
import dev.varve.internal.source.shape.Types;
import dev.varve.internal.text.ColumnNames;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Columns that name a member, in the form in which they are compared with another table's. */
record MatchKey(List<StructField> fields) {
  /** The columns of these names, which the table must have. */
  static MatchKey of(StructType table, Collection<String> names) {
    return new MatchKey(
        names.stream().map(it -> ColumnNames.find(table, it).orElseThrow()).toList());
  }

  static boolean areComparable(DataType one, DataType other) {
    return widest(one).equals(widest(other));
  }

  private static DataType widest(DataType type) {
    return Types.isInteger(type) ? LongType : type.asNullable();
  }

  List<String> names() {
    return fields.stream().map(StructField::name).toList();
  }

  /** A struct, in which a null is equal to a null, as it is in a key that allows them. */
  Column value() {
    return struct(
        IntStream.range(0, fields.size())
            .mapToObj(i -> comparable(fields.get(i)).as(part(i)))
            .toArray(Column[]::new));
  }

  Column hash() {
    StructType type = new StructType();
    for (StructField field : fields) {
      type = type.add(part(type.size()), widest(field.dataType()));
    }
    return Hashes.ofStruct(value(), type);
  }

  /** Whether a row has accents apart from their letters. */
  Column isRespelled() {
    return fields.stream()
        .map(it -> not(comparable(it).eqNullSafe(column(it.name()))))
        .reduce(lit(false), Column::or);
  }

  private static Column comparable(StructField field) {
    return TextKeys.composed(column(field.name()), field.dataType()).cast(widest(field.dataType()));
  }

  private static String part(int position) {
    return "part" + position;
  }
}
