package dev.varve.internal.revisions;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.negate;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.ledger.PastRows;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * How an earlier version of a dimension differs from a later one, in the columns that it had. The
 * rows of one surrogate key are taken together, since another writer may have doubled it.
 */
final class VersionDifference {
  private static final String ID = "_varve_id";
  private static final String DIGEST = "_varve_digest";
  private static final String EARLIER = "_varve_earlier";

  private final Job job;
  private final PastRows before;
  private final Dataset<Row> differing;

  VersionDifference(Job job, PastRows before, PastRows after, LoadCache cache) {
    this.job = job;
    this.before = before;
    List<Column> earlier = new ArrayList<>();
    List<Column> later = new ArrayList<>();
    before
        .columns()
        .forEach(
            (name, was) -> {
              Optional<String> now = after.namesOf(was).stream().findAny();
              DataType type = was.dataType();
              // Hashes of two types say nothing of each other, and a cast back may overflow.
              boolean retyped =
                  now.map(after.columns()::get)
                      .filter(it -> !it.type().equals(was.type()))
                      .isPresent();
              Column value = now.map(ColumnNames::column).orElseGet(() -> lit(null).cast(type));
              earlier.add(retyped ? text(column(name), type) : column(name));
              later.add(retyped ? text(value, type) : value);
            });
    this.differing =
        cache.cache(
            digests(before.rows(), earlier, true)
                .union(digests(after.rows(), later, false))
                .groupBy(ID)
                .agg(sum(DIGEST).as(DIGEST), bool_or(col(EARLIER)).as(EARLIER))
                .where(col(DIGEST).notEqual(0)));
  }

  /** The earlier rows that are no longer as they were. */
  PastRows replaced() {
    Dataset<Row> rows = before.rows();
    return before.with(rows.join(differing, id(rows).eqNullSafe(col(ID)), "left_semi"));
  }

  /** The surrogate keys that only the later version has. */
  Dataset<Row> added() {
    return differing.where(not(col(EARLIER))).select(ID);
  }

  /** JSON has the names of nested fields, and leaves out those that are null. */
  private static Column text(Column value, DataType type) {
    return FieldPath.steps(type).isEmpty() ? value.cast(StringType) : to_json(value);
  }

  private Dataset<Row> digests(Dataset<Row> rows, List<Column> values, boolean earlier) {
    Column row =
        struct(
            IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i).as("part" + i))
                .toArray(Column[]::new));
    StructType type = (StructType) rows.select(row).schema().fields()[0].dataType();
    Column digest = Hashes.ofStruct(row, type).cast("decimal(20,0)");
    return rows.select(
        id(rows).as(ID), (earlier ? negate(digest) : digest).as(DIGEST), lit(earlier).as(EARLIER));
  }

  private Column id(Dataset<Row> rows) {
    return new LayoutCodec(job, rows.schema()).id();
  }
}
