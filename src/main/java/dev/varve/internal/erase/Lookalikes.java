package dev.varve.internal.erase;

import static dev.varve.internal.erase.ListedMembers.MEMBER;
import static java.util.stream.Collectors.toMap;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.lower;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.trim;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.erase.KeyList.Listed;
import dev.varve.internal.ledger.KeyText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Finds the stored keys that listed ones were probably meant to be, as 5 for the text 005. */
final class Lookalikes {

  private Lookalikes() {}

  /**
   * By the form of a listed key, the values of a stored one that equals it but for leading zeros,
   * letter case or outer spaces.
   *
   * @param key the key of a row of {@code stored}
   */
  static Map<String, List<String>> find(
      List<Listed> absent, Dataset<Row> stored, Column key, StructType type) {
    if (absent.isEmpty()
        || Stream.of(type.fields()).noneMatch(it -> it.dataType().equals(StringType))) {
      return Map.of();
    }
    List<String> forms = absent.stream().map(Listed::form).toList();
    Dataset<Row> listed =
        stored.sparkSession().createDataset(forms, Encoders.STRING()).toDF(MEMBER);
    Column[] values =
        Stream.of(type.fieldNames())
            .map(it -> coalesce(key.getField(it).cast(StringType), lit("")))
            .toArray(Column[]::new);
    return stored
        .where(key.isNotNull())
        .join(
            broadcast(listed),
            loose(key, type).equalTo(loose(KeyText.parse(col(MEMBER), type), type)))
        .groupBy(MEMBER)
        .agg(min(array(values)))
        .collectAsList()
        .stream()
        .collect(toMap(it -> it.getString(0), it -> it.<String>getList(1)));
  }

  private static Column loose(Column key, StructType type) {
    Column form = KeyList.form(key, type);
    List<Column> parts = new ArrayList<>();
    for (StructField field : type.fields()) {
      Column part = form.getField(field.name());
      boolean text = field.dataType().equals(StringType);
      parts.add((text ? regexp_replace(lower(trim(part)), "^0+", "") : part).as(field.name()));
    }
    return struct(parts.toArray(Column[]::new));
  }
}
