package dev.varve.internal.diff;

import dev.varve.internal.schema.LooseText;
import dev.varve.internal.source.shape.NestedTypes;
import dev.varve.internal.source.shape.Types;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Role;
import dev.varve.model.InvalidJobException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The columns that two tables share, each in a type that holds the values of both. */
final class ColumnPairs {
  private final DiffTable ours;
  private final DiffTable theirs;
  private final StructType key;
  private final StructType values;
  private final Map<String, LooseText> loose = new HashMap<>();
  private final List<String> unmatched = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  ColumnPairs(DiffTable ours, DiffTable theirs) {
    this.ours = ours;
    this.theirs = theirs;
    if (!ColumnNames.setOf(ours.key()).equals(ColumnNames.setOf(theirs.key()))) {
      throw new InvalidJobException(
          "%s has the key %s and %s has %s, so their members cannot be paired. Give both the same key."
              .formatted(
                  ours.job().name(), ours.job().key(), theirs.job().name(), theirs.job().key()));
    }
    noteUnmatched(ours, theirs);
    noteUnmatched(theirs, ours);
    this.key = shared(ours.key(), theirs.key());
    this.values = shared(ours.attributes(), theirs.attributes());
  }

  StructType key() {
    return key;
  }

  StructType values() {
    return values;
  }

  /** The columns in which text stands for a number, and so has several spellings. */
  Map<String, LooseText> loose() {
    return Map.copyOf(loose);
  }

  List<String> unmatched() {
    return List.copyOf(unmatched);
  }

  List<String> notes() {
    return List.copyOf(notes);
  }

  private void noteUnmatched(DiffTable table, DiffTable other) {
    Set<String> known = ColumnNames.setOf(other.attributes());
    List<String> names =
        Stream.of(table.attributes().fieldNames())
            .filter(it -> !known.contains(it) && other.job().role(it) != Role.IGNORE)
            .toList();
    if (!names.isEmpty()) {
      unmatched.addAll(names);
      notes.add(
          "Only %s has %s. To leave a column out, give it the role ignore in either job."
              .formatted(table.job().name(), String.join(", ", names)));
    }
  }

  private StructType shared(StructType columns, StructType others) {
    return new StructType(
        Stream.of(columns.fields())
            .flatMap(it -> ColumnNames.find(others, it.name()).map(twin -> pair(it, twin)).stream())
            .toArray(StructField[]::new));
  }

  private StructField pair(StructField column, StructField twin) {
    DataType one = Types.plain(column.dataType());
    DataType other = Types.plain(twin.dataType());
    DataType type = zip(one, other, ColumnPairs::holdingBoth);
    if (!one.equals(other)) {
      DataType numbers = zip(one, other, (a, b) -> a instanceof NumericType ? a : b);
      loose.put(column.name(), new LooseText(numbers, Set.of()));
      notes.add(
          "%s is %s in %s and %s in %s, and is compared as %s."
              .formatted(
                  column.name(),
                  one.simpleString(),
                  ours.job().name(),
                  other.simpleString(),
                  theirs.job().name(),
                  type.simpleString()));
    }
    return DataTypes.createStructField(column.name(), type, true);
  }

  private static DataType zip(DataType one, DataType other, BinaryOperator<DataType> leaf) {
    return NestedTypes.zip(Types.withFieldsOf(one, other), other, leaf);
  }

  /** Never one that rounds, as the double that SQL would choose for a BIGINT and a string does. */
  private static DataType holdingBoth(DataType one, DataType other) {
    if (!one.equals(other) && LayoutCodec.TIMES.containsAll(List.of(one, other))) {
      return List.of(one, other).contains(DataTypes.TimestampType)
          ? DataTypes.TimestampType
          : DataTypes.TimestampNTZType;
    }
    if (Types.fits(other, one)) {
      return one;
    }
    if (Types.fits(one, other)) {
      return other;
    }
    if (Types.isExact(one) && Types.isExact(other)) {
      DecimalType a = Types.asDecimal(one);
      DecimalType b = Types.asDecimal(other);
      int scale = Math.max(a.scale(), b.scale());
      int precision = Math.max(a.precision() - a.scale(), b.precision() - b.scale()) + scale;
      if (precision <= Types.MAX_DIGITS) {
        return DataTypes.createDecimalType(precision, scale);
      }
    }
    return DataTypes.StringType;
  }
}
