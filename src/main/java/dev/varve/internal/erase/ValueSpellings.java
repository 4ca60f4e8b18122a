package dev.varve.internal.erase;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.base64;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.flatten;
import static org.apache.spark.sql.functions.map_keys;
import static org.apache.spark.sql.functions.map_values;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The texts by which stored values may be known in a source's row, at any depth of nesting. */
final class ValueSpellings {
  static final String TEXT = "_varve_text";

  /** A shorter value, such as an initial or a code, says nothing of whose row it is in. */
  private static final int SHORTEST_TELLING = 3;

  private static final ObjectMapper JSON = new ObjectMapper();

  private ValueSpellings() {}

  /** Each row once for each {@link #TEXT} of its values in some columns. */
  static Dataset<Row> of(Dataset<Row> rows, List<String> columns) {
    Column all =
        joined(columns.stream().map(it -> texts(column(it), rows.schema().apply(it).dataType())));
    UDF1<@Nullable String, List<String>> telling =
        text ->
            Stream.ofNullable(text)
                .flatMap(it -> Stream.concat(Stream.of(it), inside(it)))
                .filter(it -> it.codePointCount(0, it.length()) >= SHORTEST_TELLING)
                .toList();
    return rows.withColumn(TEXT, explode(all))
        .withColumn(
            TEXT, explode(udf(telling, DataTypes.createArrayType(StringType)).apply(col(TEXT))));
  }

  private static Column texts(Column value, DataType type) {
    if (type instanceof StructType struct) {
      return joined(
          Arrays.stream(struct.fields())
              .map(it -> texts(value.getField(it.name()), it.dataType())));
    } else if (type instanceof ArrayType array) {
      return ofEach(value, array.elementType());
    } else if (type instanceof MapType map) {
      return joined(
          Stream.of(
              ofEach(map_keys(value), map.keyType()), ofEach(map_values(value), map.valueType())));
    } else if (type.equals(BinaryType)) {
      return array(value.cast(StringType), base64(value));
    } else if (type instanceof NumericType) {
      Column text = value.cast(StringType);
      return array(text, regexp_replace(text, "\\.0+$|(\\.\\d*[1-9])0+$", "$1"));
    }
    return type.equals(BooleanType) ? none() : array(value.cast(StringType));
  }

  private static Column ofEach(Column array, DataType element) {
    return coalesce(flatten(transform(array, it -> texts(it, element))), none());
  }

  private static Column joined(Stream<Column> arrays) {
    return flatten(array(Stream.concat(Stream.of(none()), arrays).toArray(Column[]::new)));
  }

  private static Column none() {
    return array().cast(DataTypes.createArrayType(StringType));
  }

  /** The values in a variant, or in text that is JSON, which a source may space or order freely. */
  private static Stream<String> inside(String text) {
    try {
      return text.startsWith("{") || text.startsWith("[")
          ? scalars(JSON.readTree(text))
          : Stream.empty();
    } catch (JsonProcessingException e) {
      return Stream.empty();
    }
  }

  private static Stream<String> scalars(JsonNode node) {
    return node.isTextual() || node.isNumber()
        ? Stream.of(node.asText())
        : StreamSupport.stream(node.spliterator(), false).flatMap(ValueSpellings::scalars);
  }
}
