package dev.varve.internal.erase;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.base64;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.flatten;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.map_keys;
import static org.apache.spark.sql.functions.map_values;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/** The texts by which stored values may be known in a source's row, at any depth of nesting. */
final class ValueSpellings {

  /** A shorter value, such as an initial or a code, says nothing of whose row it is in. */
  private static final int SHORTEST_TELLING = 3;

  private static final int MOST = 10_000;

  private static final ObjectMapper JSON = new ObjectMapper();

  private ValueSpellings() {}

  /** Those of some columns' values, unless there are too many to look for. */
  static Optional<List<String>> of(Dataset<Row> rows, List<String> columns) {
    List<String> texts =
        all(rows, columns)
            .where(length(col("text")).geq(SHORTEST_TELLING))
            .distinct()
            .as(Encoders.STRING())
            .takeAsList(MOST + 1);
    return texts.size() > MOST
        ? Optional.empty()
        : Optional.of(
            texts.stream()
                .flatMap(text -> Stream.concat(Stream.of(text), inside(text)))
                .filter(text -> text.length() >= SHORTEST_TELLING)
                .distinct()
                .toList());
  }

  /** Those of some texts that spell no value in these rows. */
  static List<String> absentFrom(Dataset<Row> rows, List<String> columns, List<String> texts) {
    Set<String> present =
        Set.copyOf(
            all(rows, columns)
                .where(col("text").isInCollection(texts))
                .distinct()
                .as(Encoders.STRING())
                .collectAsList());
    return texts.stream().filter(text -> !present.contains(text)).toList();
  }

  private static Dataset<Row> all(Dataset<Row> rows, List<String> columns) {
    Column all =
        joined(columns.stream().map(it -> texts(column(it), rows.schema().apply(it).dataType())));
    return rows.select(explode(all).as("text"));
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
