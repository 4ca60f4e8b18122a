package dev.varve.internal.table;

import static dev.varve.internal.text.ColumnNames.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.LooseEnds;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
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
public final class VersionListing {

  private static final String MEANT_END = "__varve_end";

  private VersionListing() {}

  /** The table need not be Varve's, and needs only the columns that the choice of rows takes. */
  public static Dataset<Row> of(
      Dataset<Row> table, Job job, Map<String, String> key, @Nullable Instant at) {
    Layout layout = job.layout();
    Dataset<Row> rows = table.where(hasKey(job, table.schema(), key));
    if (at != null) {
      rows = validAt(rows, job, Grain.of(job).tick(at));
    }
    Column[] order =
        Stream.concat(
                job.key().stream(),
                Stream.of(layout.validFrom(), layout.validTo(), layout.surrogateKey()))
            .filter(name -> ColumnNames.find(table.schema(), name).isPresent())
            .map(it -> it.equals(layout.validTo()) ? column(it).asc_nulls_last() : column(it))
            .toArray(Column[]::new);
    return order.length == 0 ? rows : rows.orderBy(order);
  }

  private static Dataset<Row> validAt(Dataset<Row> rows, Job job, long tick) {
    StructType schema = rows.schema();
    job.key().forEach(name -> require(job, schema, name, "key"));
    requireTimes(job, schema, job.layout().validFrom(), "layout.valid_from");
    requireTimes(job, schema, job.layout().validTo(), "layout.valid_to");

    LayoutCodec codec = new LayoutCodec(job, schema);
    Grain grain = Grain.of(job);
    long reach = new LooseEnds(grain).reach();
    VersionWindow order =
        new VersionWindow(
            job.key().stream().map(ColumnNames::column).toList(), codec.start(), codec.end());
    return rows.where(codec.start().leq(tick + reach).and(codec.end().gt(tick - reach - 1)))
        .withColumn(MEANT_END, order.meantEnd(grain, codec.inherited()))
        .where(codec.start().leq(tick).and(col(MEANT_END).gt(tick)))
        .drop(MEANT_END);
  }

  private static void requireTimes(Job job, StructType schema, String name, String setting) {
    DataType type = require(job, schema, name, setting);
    if (!LayoutCodec.TIMES.contains(type)) {
      throw new RefusedException(
          "The column %s of %s is %s, not a date or timestamp, so rows cannot be picked by time. Convert it, or leave out the time."
              .formatted(name, job.target().name(), type.simpleString()));
    }
  }

  private static DataType require(Job job, StructType schema, String name, String setting) {
    return ColumnNames.find(schema, name)
        .orElseThrow(
            () ->
                new RefusedException(
                    "%s has no column %s. Give the table's own name in `%s`. Its columns are: %s."
                        .formatted(
                            job.target().name(),
                            name,
                            setting,
                            String.join(", ", schema.fieldNames()))))
        .dataType();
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
      DataType type = require(job, schema, name, "key");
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
