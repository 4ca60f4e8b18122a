package dev.varve.internal.source.shape;

import dev.varve.internal.schema.LooseText;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.text.ColumnNames;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Text whose spelling is no part of its value, since it comes from a CHAR column or a number. */
public final class Texts {

  private Texts() {}

  /** A source's column without the spaces that CHAR adds, at any depth. */
  public static Column unpadded(StructField field) {
    Map<List<String>, UnaryOperator<Column>> edits = new HashMap<>();
    Leaves.of(declared(field))
        .forEach(
            (path, leaf) -> {
              if (leaf instanceof CharType) {
                edits.put(path, it -> functions.rtrim(it));
              }
            });
    return Leaves.rewrite(ColumnNames.column(field.name()), field.dataType(), edits);
  }

  /**
   * A source's column with CHAR noted on its fields too, so that one which SQL picks stays CHAR.
   */
  static Column withFieldsNoted(StructField field) {
    Column column = ColumnNames.column(field.name());
    DataType declared = declared(field);
    return Types.has(declared, CharType.class::isInstance)
        ? column.cast(noted(declared)).as(field.name(), field.metadata())
        : column;
  }

  private static DataType noted(DataType declared) {
    if (declared instanceof ArrayType array) {
      return DataTypes.createArrayType(noted(array.elementType()));
    }
    if (declared instanceof MapType map) {
      return DataTypes.createMapType(noted(map.keyType()), noted(map.valueType()));
    }
    if (declared instanceof StructType struct) {
      StructType fields = new StructType();
      for (StructField it :
          CharVarcharUtils.replaceCharVarcharWithStringInSchema(struct).fields()) {
        fields = fields.add(it.name(), noted(declared(it)), true, it.metadata());
      }
      return fields;
    }
    return Types.plain(declared);
  }

  /** The columns of a shape that some of the parts fill with such text. */
  static Map<String, LooseText> loose(Shape shape, List<Scan> parts) {
    Map<String, LooseText> loose = new HashMap<>();
    for (Scan part : parts) {
      if (part.origin() == Scan.Origin.JSON) { // whose numbers are text by now
        Stream.of(shape.key().fields())
            .filter(it -> it.dataType().equals(DataTypes.StringType))
            .forEach(
                it ->
                    loose.merge(
                        it.name(), new LooseText(it.dataType(), part.extracts()), Texts::both));
      }
      if (part.origin().isText()) {
        continue;
      }
      StructType given = part.columns();
      for (StructType stored : List.of(shape.key(), shape.attributes())) {
        for (StructField column : stored.fields()) {
          ColumnNames.find(given, column.name())
              .map(Texts::declared)
              .filter(source -> isLoose(source, column.dataType()))
              .map(source -> new LooseText(source, part.extracts()))
              .ifPresent(it -> loose.merge(column.name(), it, Texts::both));
        }
      }
    }
    return loose;
  }

  private static boolean isLoose(DataType source, DataType stored) {
    Map<List<String>, DataType> targets = Leaves.of(stored);
    return Leaves.of(source).entrySet().stream()
        .filter(leaf -> DataTypes.StringType.equals(targets.get(leaf.getKey())))
        .anyMatch(leaf -> LooseText.comesFrom(leaf.getValue()));
  }

  private static LooseText both(LooseText first, LooseText second) {
    if (first.source().equals(DataTypes.StringType)
        != second.source().equals(DataTypes.StringType)) {
      // JSON's text must not be taken for a number or for CHAR.
      return first.source().equals(DataTypes.StringType) ? second : first;
    }
    Set<Integer> extracts = new HashSet<>(first.extracts());
    extracts.addAll(second.extracts());
    return new LooseText(first.source(), extracts);
  }

  /** Spark shows CHAR and VARCHAR as strings, and keeps the true type in a field's metadata. */
  private static DataType declared(StructField field) {
    Option<DataType> noted = CharVarcharUtils.getRawType(field.metadata());
    return noted.isDefined() ? noted.get() : declared(field.dataType());
  }

  private static DataType declared(DataType type) {
    if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(declared(array.elementType()));
    }
    if (type instanceof MapType map) {
      return DataTypes.createMapType(declared(map.keyType()), declared(map.valueType()));
    }
    if (type instanceof StructType struct) {
      return new StructType(
          Stream.of(struct.fields())
              .map(it -> DataTypes.createStructField(it.name(), declared(it), true))
              .toArray(StructField[]::new));
    }
    return type;
  }
}
