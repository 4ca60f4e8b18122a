package dev.varve.bench;

import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.lag;
import static org.apache.spark.sql.functions.last;
import static org.apache.spark.sql.functions.lead;
import static org.apache.spark.sql.functions.least;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.struct;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;

/** The join of two dimensions over time, as an engineer writes it by hand. */
record Rebuild(Dataset<Row> products, Dataset<Row> categories) {
  private static final String FROM = "valid_from";
  private static final String TO = "valid_to";

  /** One interval join, without a shuffle. A product is lost while its category has no version. */
  Dataset<Row> plain() {
    return flagged(join(versions(categories), "inner"));
  }

  /** What Varve gives for any data: nulls where the category has no version, and no repeats. */
  Dataset<Row> full() {
    return flagged(merged(join(withGaps(versions(categories)), "left")));
  }

  /** Null stands for no bound, since {@code greatest} and {@code least} pass over it. */
  private Dataset<Row> join(Dataset<Row> partners, String how) {
    Column from = greatest(col(FROM), col("c_from"));
    Column to = least(col(TO), col("c_to"));
    Dataset<Row> small =
        partners.withColumnsRenamed(Map.of("category", "c_key", FROM, "c_from", TO, "c_to"));
    return versions(products)
        .join(
            broadcast(small),
            col("category").equalTo(col("c_key")).and(to.isNull().or(from.lt(to))),
            how)
        .withColumns(Map.of(FROM, from, TO, to))
        .drop("c_key", "c_from", "c_to");
  }

  /** Adds rows of nulls before, between and after each category's versions. */
  private static Dataset<Row> withGaps(Dataset<Row> versions) {
    Column next = lead(FROM, 1).over(Window.partitionBy("category").orderBy(FROM));
    Dataset<Row> after =
        versions
            .select(col("category"), col(TO).as(FROM), next.as(TO))
            .where("valid_from IS NOT NULL AND valid_from IS DISTINCT FROM valid_to");
    Dataset<Row> before = versions.groupBy("category").agg(min(FROM).as(TO));
    return versions.unionByName(after, true).unionByName(before, true);
  }

  /** Keeps the first of each run of equal neighbours, with the run's end. It shuffles once. */
  private static Dataset<Row> merged(Dataset<Row> pieces) {
    WindowSpec inOrder = Window.partitionBy("sku").orderBy(FROM);
    WindowSpec all = inOrder.rowsBetween(Window.unboundedPreceding(), Window.unboundedFollowing());
    Column values =
        struct(
            Stream.of(pieces.drop("sku", FROM, TO).columns())
                .map(name -> col(name))
                .toArray(Column[]::new));
    Column endBefore = lag(TO, 1).over(inOrder);
    Column repeats =
        endBefore.eqNullSafe(col(FROM)).and(lag(values, 1).over(inOrder).eqNullSafe(values));
    return pieces
        .withColumns(
            Map.of("repeats", repeats, "end_before", endBefore, "last_end", last(TO).over(all)))
        .where("NOT repeats")
        .withColumn(TO, coalesce(lead("end_before", 1).over(inOrder), col("last_end")))
        .drop("repeats", "end_before", "last_end");
  }

  /** The key, the attributes and the range of the rows that are not withdrawn. */
  private static Dataset<Row> versions(Dataset<Row> table) {
    return table
        .where("valid_to IS NULL OR valid_from < valid_to")
        .drop(
            Stream.of(table.columns())
                .filter(name -> name.matches("_.*|surrogate_key|is_current"))
                .toArray(String[]::new));
  }

  private static Dataset<Row> flagged(Dataset<Row> versions) {
    return versions.withColumn("is_current", col(TO).isNull());
  }
}
