package dev.varve.internal.init;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Layout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** The settings for a dimension's rows that stand for no member, or lack a part of the key. */
record KeylessRows(Dataset<Row> stored, MemberKey key, LoaderColumns loader) {

  /** A key of 0 may as well be that of the first member, so there a value has to say so. */
  Optional<Advice> unknownMember() {
    Column saysSo =
        Stream.of(stored.schema().fields())
            .filter(it -> it.dataType().equals(StringType))
            .map(it -> ColumnNames.column(it.name()).rlike("(?i)\\A\\W*unknown"))
            .reduce(lit(false), Column::or);
    Column[] keyTexts =
        key.fit().names().stream()
            .map(it -> ColumnNames.column(it).cast(StringType))
            .toArray(Column[]::new);
    return surrogateKey()
        .flatMap(
            id ->
                stored
                    .where(id.lt(1).and(id.equalTo(Layout.UNKNOWN_KEY).or(saysSo)))
                    .orderBy(saysSo.desc_nulls_last(), id.desc())
                    .select(id.cast(LongType).as("id"), array(keyTexts).as("key"))
                    .takeAsList(1)
                    .stream()
                    .findFirst())
        .map(
            it ->
                Advice.set(
                    "unknown_member",
                    unknownMember(it.<Long>getAs("id"), it.getList(it.fieldIndex("key"))),
                    "a guess: the row for facts that match no member"));
  }

  /** Under any but the usual surrogate key, the job must repeat the row's business key. */
  private String unknownMember(long id, List<@Nullable String> parts) {
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < parts.size(); i++) {
      String part = parts.get(i);
      if (part != null && id != Layout.UNKNOWN_KEY) {
        values.put(key.fit().names().get(i), part);
      }
    }
    return "{key: %d%s}"
        .formatted(id, values.isEmpty() ? "" : ", values: " + YamlText.inline(values));
  }

  /**
   * Rows with no key at all would pass for one member, and a repair would withdraw most of them.
   */
  Optional<Advice> nullKeys() {
    List<Column> nulls =
        key.fit().names().stream().map(it -> ColumnNames.column(it).isNull()).toList();
    Dataset<Row> real = stored.where(surrogateKey().map(it -> it.geq(1)).orElse(lit(true)));
    if (real.where(nulls.stream().reduce(lit(false), Column::or)).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        real.where(nulls.stream().reduce(lit(true), Column::and)).isEmpty()
            ? Advice.set("allow_null_keys", "true", "a part of the key is null in some rows")
            : Advice.offer(
                "allow_null_keys",
                "true",
                "if the rows without a key are one member; else mend them"));
  }

  private Optional<Column> surrogateKey() {
    return Optional.ofNullable(loader.layout().get("surrogate_key"))
        .map(it -> ColumnNames.column(it.name()));
  }
}
