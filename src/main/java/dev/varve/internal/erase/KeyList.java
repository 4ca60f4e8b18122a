package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.KeyText;
import dev.varve.internal.source.FactFiles;
import dev.varve.internal.source.FactValues;
import dev.varve.internal.source.shape.RoundedKeys;
import dev.varve.internal.source.shape.TextKeys;
import dev.varve.internal.table.VersionListing;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The keys that someone asks to erase, each once. They are on the driver, since the ledger will
 * hold them too.
 *
 * @param alone whether it is one key that was given by itself, and not in a list
 */
public record KeyList(List<Listed> keys, boolean alone) {
  private static final int MOST = 250_000;

  /**
   * One key.
   *
   * @param typed the value of each key column as it was given
   * @param key as {@link KeyText}
   * @param form what {@link #form} makes of it, in the same way. Null if a value does not convert.
   * @param sound whether a load would take it for a key
   */
  record Listed(List<String> typed, String key, @Nullable String form, boolean sound) {}

  /** One member, by a value for each of the key's columns as {@code show} takes it. */
  public static KeyList of(DimensionState state, Map<String, String> key) {
    Job job = state.requireDimension().job();
    StructType type = state.shape().key();
    Column converts = VersionListing.hasKey(job, type, key);
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(key);
    List<Column> typed = new ArrayList<>();
    for (String name : job.key()) {
      if (!values.containsKey(name)) {
        throw new InvalidJobException(
            "Erasing takes the whole key of one member, but %s is missing. The key is: %s."
                .formatted(name, String.join(", ", job.key())));
      }
      typed.add(lit(values.get(name)));
    }
    Dataset<Row> row = VersionListing.keyRow(state.table().spark(), type, key);
    return new KeyList(
        collect(state, row, typed, struct("*"), coalesce(converts, lit(false)), lit(false)), true);
  }

  /** The members in a file, a folder or a Delta table. */
  public static KeyList read(DimensionState state, String path, Map<String, String> options) {
    Job job = state.requireDimension().job();
    Dataset<Row> rows = FactFiles.read(state.table().spark(), job, path, options, job.key());
    return of(state, FactFiles.withoutBlankLines(rows));
  }

  /** The members that some rows name, which may be of any session. */
  public static KeyList of(DimensionState state, Dataset<Row> rows) {
    Job job = state.requireDimension().job();
    List<Column> typed = new ArrayList<>();
    List<Column> parts = new ArrayList<>();
    Column converts = lit(true);
    Column rounded = lit(false);
    for (StructField field : state.shape().key().fields()) {
      StructField given = keyColumn(rows.schema(), field.name());
      Column value = FactValues.listedKey(job, given, field);
      typed.add(coalesce(FactValues.tidied(given).cast(StringType), lit("")));
      parts.add(value.as(field.name()));
      converts = converts.and(value.isNotNull().or(FactValues.tidied(given).isNull()));
      if (field.dataType().equals(StringType)) {
        rounded = rounded.or(RoundedKeys.isRounded(value).eqNullSafe(true));
      }
    }
    Column key = struct(parts.toArray(Column[]::new));
    return new KeyList(collect(state, rows, typed, key, converts, rounded), false);
  }

  private static StructField keyColumn(StructType given, String name) {
    List<StructField> found =
        Stream.of(given.fields()).filter(it -> it.name().equalsIgnoreCase(name)).toList();
    if (found.size() != 1) {
      throw new RefusedException(
          "The list needs one column named %s, as in the key, so nothing was erased. Its columns are: %s."
              .formatted(name, String.join(", ", given.fieldNames())));
    }
    return found.get(0);
  }

  private static List<Listed> collect(
      DimensionState state,
      Dataset<Row> rows,
      List<Column> typed,
      Column key,
      Column converts,
      Column rounded) {
    StructType type = state.shape().key();
    Column value = col("key");
    Column sound = col("converts").and(not(col("rounded")));
    if (!state.requireDimension().job().allowNullKeys()) {
      sound =
          Stream.of(type.fieldNames())
              .map(it -> value.getField(it).isNotNull())
              .reduce(sound, Column::and);
    }
    List<Row> listed =
        rows.select(
                array(typed.toArray(Column[]::new)).as("typed"),
                key.as("key"),
                converts.as("converts"),
                rounded.as("rounded"))
            .select(
                col("typed"),
                KeyText.of(TextKeys.composed(value, type)).as("key"),
                when(col("converts"), KeyText.of(form(value, type))).as("form"),
                sound.as("sound"))
            .distinct()
            .takeAsList(MOST + 1);
    if (listed.isEmpty()) {
      throw new RefusedException("The list has no key in it, so nothing was erased.");
    }
    if (listed.size() > MOST) {
      throw new RefusedException(
          "One erasure takes at most %s keys, so nothing was erased. Split the list."
              .formatted(Wording.number(MOST)));
    }
    return listed.stream().map(KeyList::listed).toList();
  }

  private static Listed listed(Row row) {
    return new Listed(
        List.copyOf(row.getList(row.fieldIndex("typed"))),
        row.getAs("key"),
        row.getAs("form"),
        row.getAs("sound"));
  }

  /** What all spellings of a key have in common: accents are joined, and empty text is null. */
  static Column form(Column key, StructType type) {
    List<Column> parts = new ArrayList<>();
    for (StructField field : type.fields()) {
      Column part = TextKeys.composed(key.getField(field.name()), field.dataType());
      boolean text = field.dataType().equals(StringType);
      parts.add((text ? when(part.notEqual(""), part) : part).as(field.name()));
    }
    return struct(parts.toArray(Column[]::new));
  }
}
