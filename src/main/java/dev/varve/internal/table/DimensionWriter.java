package dev.varve.internal.table;

import static dev.varve.internal.text.ColumnNames.quote;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.SourceBatch.Check;
import dev.varve.internal.spark.InWriteCheck;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.ConflictException;
import io.delta.tables.DeltaMergeBuilder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Commits a change set: as a new table, or in one MERGE on the surrogate key.
 *
 * @param planned the table as the plan saw it, unless there was none
 * @param placeholders whether the change set brings inferred members
 * @param adopted whether another tool made the table, whose features and limits then stay
 */
public record DimensionWriter(
    DeltaStore table, Job job, Optional<Dimension> planned, boolean placeholders, boolean adopted) {

  private static final String ACTION = "_varve_action";

  /** The change set in the table's own columns, after a first column that holds the action. */
  public Dataset<Row> encode(ChangeSet changes) {
    StructType schema = planned.map(it -> it.rows().schema()).orElseGet(StructType::new);
    List<Column> columns = new ArrayList<>(List.of(col(ChangeSet.ACTION).as(ACTION)));
    new LayoutCodec(job, schema)
        .encode(changes.shape(), placeholders)
        .forEach((name, value) -> columns.add(value.as(name)));
    return changes.rows().select(columns.toArray(Column[]::new));
  }

  /**
   * Refuses a change set that needs columns which the table may not be given, or surrogate keys
   * that do not fit theirs.
   */
  public void checkRoom(ChangeSet changes, long highestKey) {
    planned.ifPresent(it -> schemaChange(it, encode(changes)).check(adopted));
    planned
        .filter(any -> changes.inserts() > 0)
        .flatMap(it -> ColumnNames.find(it.rows().schema(), job.layout().surrogateKey()))
        .ifPresent(column -> KeyLimit.require(table, column, highestKey));
  }

  /**
   * Makes one commit that changes rows, even if it is of none.
   *
   * @param storedRows about how many rows the table has
   * @param inputsUnchanged is run once more as part of the write
   * @throws ConflictException if the table is no longer as the plan saw it
   */
  public void write(ChangeSet changes, long storedRows, CommitTag tag, Check inputsUnchanged) {
    Map<String, Column> loadedAt = LoadedAt.next(job, planned.map(Dimension::rows));
    Dataset<Row> rows = encode(changes).withColumns(loadedAt);
    if (planned.isEmpty()) {
      inputsUnchanged.run();
      if (FileGroups.pay(changes)) {
        FileGroups.of(changes).write(job, rows.drop(ACTION), it -> writeFirst(it, tag));
      } else {
        writeFirst(rows.drop(ACTION), tag);
      }
      return;
    }
    // A table that Varve made has had is_deleted from the start, so only is_inferred comes late.
    UnsetFlags flags =
        adopted || ColumnNames.find(rows.schema(), Layout.INFERRED).isPresent()
            ? UnsetFlags.of(planned.get(), rows.schema())
            : new UnsetFlags(List.of());
    VersionFence fence = VersionFence.after(table, makeRoom(planned.get(), rows));
    Check checks =
        () -> {
          fence.run();
          inputsUnchanged.run();
        };
    Dataset<Row> idle = idleRow(InWriteCheck.afterEachTask(table.spark(), checks));
    new MergeJoin(table, planned.get(), changes, storedRows, flags.any())
        .run(
            rows,
            idle,
            (source, touched) ->
                tag.on(table.spark(), flags.addTo(merge(source, touched, changes))::execute));
  }

  /**
   * Delta refuses a commit that turns on column mapping and a change data feed and also adds rows.
   * Such a table is made empty first, so that its feed has the first load too.
   */
  private void writeFirst(Dataset<Row> rows, CommitTag tag) {
    SparkSession spark = table.spark();
    if (!TableProperties.haveChangeFeed(job, spark)) {
      tag.on(spark, () -> create(rows));
      return;
    }
    CommitTag.onSchemaChange(spark, () -> create(rows.limit(0)));
    VersionFence fence = VersionFence.after(table, table.log().blankUpTo());
    tag.on(spark, () -> table.append(rows.where(InWriteCheck.afterEachTask(spark, fence))));
  }

  private void create(Dataset<Row> rows) {
    table.create(rows, TableProperties.of(job, rows.schema()));
  }

  /** Adds and widens columns, and returns the version that the table must be at afterwards. */
  private long makeRoom(Dimension dimension, Dataset<Row> rows) {
    VersionFence.after(table, dimension.version()).run();
    return schemaChange(dimension, rows).apply(dimension.version(), adopted);
  }

  private SchemaChange schemaChange(Dimension dimension, Dataset<Row> rows) {
    return new SchemaChange(
        table, dimension.rows().schema(), rows.drop(ACTION).schema(), job.reservedColumns());
  }

  private DeltaMergeBuilder merge(Dataset<Row> rows, Column touched, ChangeSet changes) {
    Map<String, Column> values = new LinkedHashMap<>();
    for (String name : rows.drop(ACTION).columns()) {
      values.put(quote(name), col("source." + quote(name)));
    }
    String id = quote(job.layout().surrogateKey());
    Column action = col("source." + ACTION);
    DeltaMergeBuilder merge =
        table
            .delta()
            .as("target")
            .merge(
                rows.as("source"), col("target." + id).equalTo(col("source." + id)).and(touched));
    // A MERGE needs one clause, and only this one writes no file when it has nothing to do.
    if (changes.removes() > 0 || changes.isEmpty()) {
      merge = merge.whenMatched(action.equalTo(ChangeSet.REMOVE)).delete();
    }
    if (changes.updates() > 0) {
      Map<String, Column> changing = new LinkedHashMap<>(values);
      changing.remove(id); // Delta refuses to update an identity column, even to the same value
      String loadedAt = job.layout().loadedAt();
      if (loadedAt != null) {
        changing.put(quote(loadedAt), LoadedAt.onUpdate(loadedAt, rows.drop(ACTION).schema()));
      }
      merge = merge.whenMatched().update(changing);
    }
    return changes.isEmpty()
        ? merge
        : merge.whenNotMatched(action.equalTo(ChangeSet.INSERT)).insert(values);
  }

  /** A row that matches nothing and does nothing, but that MERGE cannot read without the checks. */
  private Dataset<Row> idleRow(Column passed) {
    return table
        .spark()
        .range(0, 1, 1, 1)
        .select(
            when(passed, "none").otherwise(ChangeSet.INSERT).as(ACTION),
            when(passed, Long.MIN_VALUE).as(job.layout().surrogateKey()));
  }
}
