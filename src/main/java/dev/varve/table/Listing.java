package dev.varve.table;

import static dev.varve.job.Names.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Grain;
import dev.varve.job.Job;
import dev.varve.job.Names;
import dev.varve.model.InvalidJobException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table's rows in the order in which people read them, picked by key and time. */
public final class Listing {

  private Listing() {}

  public static Dataset<Row> of(
      Dataset<Row> table, Job job, Map<String, String> key, @Nullable Instant at) {
    LayoutCodec codec = new LayoutCodec(job, table.schema());
    Dataset<Row> rows = table.where(hasKey(job, table.schema(), key));
    if (at != null) {
      long tick = Grain.of(job).tick(at);
      rows = rows.where(codec.start().leq(tick).and(codec.end().gt(tick)));
    }
    return rows.orderBy(
        Stream.concat(
                job.key().stream().map(Names::column),
                Stream.of(codec.start(), codec.end(), codec.id()))
            .toArray(Column[]::new));
  }

  /** True where the given key columns have the given values. An empty value also matches null. */
  public static Column hasKey(Job job, StructType schema, Map<String, String> key) {
    Column matches = lit(true);
    for (Map.Entry<String, String> part : key.entrySet()) {
      String name = part.getKey();
      if (job.key().stream().noneMatch(name::equalsIgnoreCase)) {
        throw new InvalidJobException(
            "%s is not a key column of %s. The key is: %s."
                .formatted(name, job.name(), String.join(", ", job.key())));
      }
      DataType type = Names.find(schema, name).orElseThrow().dataType();
      Column equal = column(name).equalTo(parsed(part.getValue(), type));
      matches = matches.and(part.getValue().isEmpty() ? column(name).isNull().or(equal) : equal);
    }
    return matches;
  }

  /** One row of a whole key's values, with a null for any that is empty or does not parse. */
  public static Dataset<Row> keyRow(SparkSession spark, StructType type, Map<String, String> key) {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(key);
    return spark
        .range(1)
        .select(
            Stream.of(type.fields())
                .map(
                    it -> {
                      String value = values.getOrDefault(it.name(), "");
                      return when(lit(!value.isEmpty()), parsed(value, it.dataType()))
                          .as(it.name());
                    })
                .toArray(Column[]::new));
  }

  /** Spark 3.5 has try_cast in SQL only. In hexadecimal, no value can be taken for SQL. */
  private static Column parsed(String value, DataType type) {
    String hex = HexFormat.of().formatHex(value.getBytes(UTF_8));
    return expr("try_cast(string(X'" + hex + "') AS " + type.sql() + ")");
  }
}
