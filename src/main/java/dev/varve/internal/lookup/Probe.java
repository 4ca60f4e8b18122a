package dev.varve.internal.lookup;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.source.FactValues;
import dev.varve.job.Job;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The facts, each with its key and time in the dimension's terms.
 *
 * @param key the names of the added key columns
 */
record Probe(Dataset<Row> rows, List<String> key) {

  /** Null for a fact that cannot match, since it lacks a time or a key that a member could have. */
  static final String TICK = Intervals.PREFIX + "tick";

  static Probe of(Job job, Dataset<Row> facts, FactColumns columns, StructType stored) {
    Map<String, Column> added = new LinkedHashMap<>();
    Column usable = lit(true);
    for (int i = 0; i < stored.length(); i++) {
      StructField fact = columns.key().get(i);
      String name = Intervals.PREFIX + "fact_" + i;
      added.put(name, FactValues.key(job, fact, stored.fields()[i]));
      // A value that the key's type cannot hold must not pass for a null key.
      Column trulyNull = FactValues.tidied(fact).isNull().and(lit(job.allowNullKeys()));
      usable = usable.and(col(name).isNotNull().or(trulyNull));
    }
    Column tick = when(usable, tick(job, columns));
    return new Probe(facts.withColumns(added).withColumn(TICK, tick), List.copyOf(added.keySet()));
  }

  /** Where there are no versions, a fact without a time gets the member's newest row. */
  private static Column tick(Job job, FactColumns columns) {
    Column latest = lit(VersionColumns.OPEN - 1);
    StructField at = columns.at();
    if (at == null) {
      return latest;
    }
    Column tick = FactValues.tick(job, at);
    return columns.versioned() ? tick : coalesce(tick, latest);
  }

  Column[] keyColumns() {
    return key.stream().map(name -> col(name)).toArray(Column[]::new);
  }

  /**
   * The keys that facts name, as {@link VersionColumns#KEY}. A key of nothing but nulls names no
   * one.
   */
  Dataset<Row> members(StructType stored) {
    List<Column> fields = new ArrayList<>();
    Column named = lit(false);
    for (int i = 0; i < key.size(); i++) {
      fields.add(col(key.get(i)).as(stored.fieldNames()[i]));
      named = named.or(col(key.get(i)).isNotNull());
    }
    return rows.where(named.and(col(TICK).isNotNull()))
        .select(struct(fields.toArray(Column[]::new)).as(VersionColumns.KEY));
  }
}
