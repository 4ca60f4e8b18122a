package dev.varve.plan;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max_by;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.udf;

import dev.varve.job.Names;
import dev.varve.model.LooseText;
import dev.varve.model.Observations;
import dev.varve.model.Resources;
import dev.varve.model.Stored;
import dev.varve.model.Versions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Keeps {@link LooseText} that the table spells another way from making members or versions. */
final class Respelling {

  private static final String ESSENCE = "essence";
  private static final String SPELT = "spelt";

  private static final String PADDED = " $";

  /** Starts like a number, but is no integer in its one plain spelling. */
  private static final String NUMBER_SPELT_OUT = "^(?!(0|-?[1-9]\\d*)$)[-+.\\d]";

  private Respelling() {}

  /** The observations, with each stored member's key as the table spells it. */
  static Observations ofKeys(Observations observed, Stored stored, Resources resources) {
    Map<String, LooseText> loose = observed.shape().loose();
    List<Column> fields = new ArrayList<>();
    Set<Integer> extracts = new HashSet<>();
    Column inDoubt = lit(false);
    for (StructField field : observed.shape().key().fields()) {
      Column value = col(Observations.KEY).getField(field.name());
      LooseText text = loose.get(field.name());
      if (text != null && LooseText.comesFrom(text.source())) {
        extracts.addAll(text.extracts());
        inDoubt =
            inDoubt.or(value.rlike(text.source() instanceof CharType ? PADDED : NUMBER_SPELT_OUT));
        value = essence(value, text.source());
      }
      fields.add(value.as(field.name()));
    }
    Dataset<Row> versions = extracts.isEmpty() ? null : stored.versions().orElse(null);
    if (versions == null || versions.where(inDoubt).isEmpty()) {
      return observed;
    }

    Column key = col(Observations.KEY);
    Column essence = struct(fields.toArray(Column[]::new));
    Column latestThenShortest = struct(col(Versions.END), length(to_json(key)).multiply(-1), key);
    Dataset<Row> spellings =
        versions.groupBy(essence.as(ESSENCE)).agg(max_by(key, latestThenShortest).as(SPELT));
    Column respelt = key.isNotNull().and(col(Observations.EXTRACT).isin(extracts.toArray()));
    Dataset<Row> rows =
        observed
            .rows()
            .join(spellings, respelt.and(essence.equalTo(col(ESSENCE))), "left")
            .withColumn(Observations.KEY, coalesce(col(SPELT), key))
            .drop(ESSENCE, SPELT);
    return new Observations(
        resources.materialise(rows),
        observed.shape(),
        observed.extracts(),
        observed.unchanged(),
        observed.release());
  }

  private static Column essence(Column text, DataType source) {
    UDF1<@Nullable String, @Nullable String> essence =
        it -> it == null ? null : LooseText.essence(it, source);
    return udf(essence, DataTypes.StringType).apply(text);
  }

  /** The form in which a cell is compared, where a source gives its column as {@code source}. */
  static Object essence(Object cell, DataType type, DataType source) {
    if (type instanceof StructType struct && source instanceof StructType given) {
      @Nullable Object[] values = new Object[struct.length()];
      for (int i = 0; i < values.length; i++) {
        StructField field = struct.apply(i);
        DataType from = Names.find(given, field.name()).orElse(field).dataType();
        values[i] = essenceAt((InternalRow) cell, i, field.dataType(), from);
      }
      return new GenericInternalRow(values);
    }
    if (type instanceof ArrayType array && source instanceof ArrayType given) {
      return elements((ArrayData) cell, array.elementType(), given.elementType());
    }
    if (type instanceof MapType map && source instanceof MapType given) {
      return new ArrayBasedMapData(
          elements(((MapData) cell).keyArray(), map.keyType(), given.keyType()),
          elements(((MapData) cell).valueArray(), map.valueType(), given.valueType()));
    }
    return cell instanceof UTF8String text && LooseText.comesFrom(source)
        ? UTF8String.fromString(LooseText.essence(text.toString(), source))
        : cell;
  }

  private static ArrayData elements(ArrayData array, DataType type, DataType source) {
    @Nullable Object[] values = new Object[array.numElements()];
    Arrays.setAll(values, i -> essenceAt(array, i, type, source));
    return new GenericArrayData(values);
  }

  private static @Nullable Object essenceAt(
      SpecializedGetters parent, int index, DataType type, DataType source) {
    return parent.isNullAt(index) ? null : essence(parent.get(index, type), type, source);
  }
}
