package dev.varve.table;

import static dev.varve.job.Names.quote;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Job;
import dev.varve.model.ChangeSet;
import dev.varve.model.ConflictException;
import dev.varve.model.Observations.Check;
import dev.varve.model.Resources;
import dev.varve.model.Settings;
import dev.varve.model.Tripwire;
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
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.types.StructType;

/**
 * Commits a change set: as a new table, or in one MERGE on the surrogate key.
 *
 * @param planned the table as the plan saw it, unless there was none
 * @param placeholders whether the change set brings inferred members
 */
public record Writer(DeltaStore table, Job job, Optional<Dimension> planned, boolean placeholders) {

  private static final long FEWEST_ROWS_PER_TASK = 25_000;
  private static final long MOST_ROWS_PER_TASK = 500_000;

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

  /** Refuses a change set that needs columns which the table may not be given. */
  public void checkRoom(ChangeSet changes, boolean adopted) {
    planned.ifPresent(it -> schemaChange(it, encode(changes)).check(adopted));
  }

  /**
   * Makes one commit that changes rows, even if it is of none.
   *
   * @param storedRows about how many rows the table has
   * @param inputsUnchanged is run once more as part of the write
   * @throws ConflictException if the table is no longer as the plan saw it
   */
  public void write(ChangeSet changes, long storedRows, Stamp stamp, Check inputsUnchanged) {
    Dataset<Row> rows = encode(changes);
    if (planned.isEmpty()) {
      inputsUnchanged.run();
      stamp.on(table.spark(), () -> create(rows.drop(ACTION)));
      return;
    }
    Fence fence = Fence.after(table, makeRoom(planned.get(), rows));
    Check checks =
        () -> {
          fence.run();
          inputsUnchanged.run();
        };
    try (Settings unused = settings(changes, storedRows);
        Resources resources = new Resources(table.spark())) {
      DeltaMergeBuilder merge =
          merge(
              rows.coalesce(tasks(changes)),
              touched(changes, storedRows, resources),
              changes,
              Tripwire.afterEachTask(table.spark(), checks));
      stamp.on(table.spark(), merge::execute);
    }
  }

  /** The MERGE shuffles only the change set and its matches, whose number is known. */
  private Settings settings(ChangeSet changes, long storedRows) {
    SparkSession spark = table.spark();
    if (changes.isEmpty() || Settings.areFew(table.spark(), storedRows)) {
      return Settings.forRows(spark, 0);
    }
    return Settings.apply(
        spark,
        Map.of(
            "spark.sql.adaptive.enabled",
            "false",
            "spark.sql.shuffle.partitions",
            "" + tasks(changes)));
  }

  /** Each task leaves a file, which every later load must open. */
  private int tasks(ChangeSet changes) {
    long rows = changes.inserts() + changes.updates() + changes.removes();
    long cores = table.spark().sparkContext().defaultParallelism();
    return Math.toIntExact(
        Math.max(rows / MOST_ROWS_PER_TASK, Math.min(cores, rows / FEWEST_ROWS_PER_TASK + 1)));
  }

  private void create(Dataset<Row> rows) {
    try {
      table.create(rows, TableProperties.of(job, rows.schema()));
    } catch (TableAlreadyExistsException e) {
      throw new ConflictException(
          "Another writer created " + table.name() + " during the load.", e);
    }
  }

  /** Adds and widens columns, and returns the version that the table must be at afterwards. */
  private long makeRoom(Dimension dimension, Dataset<Row> rows) {
    Fence.after(table, dimension.version()).run();
    return dimension.version() + schemaChange(dimension, rows).apply();
  }

  private SchemaChange schemaChange(Dimension dimension, Dataset<Row> rows) {
    return new SchemaChange(
        table, dimension.rows().schema(), rows.drop(ACTION).schema(), job.reservedColumns());
  }

  /** A condition on the table alone, without which MERGE would shuffle all of its rows. */
  private Column touched(ChangeSet changes, long storedRows, Resources resources) {
    Column id = col("target." + quote(job.layout().surrogateKey()));
    long count = changes.updates() + changes.removes();
    if (count == 0) {
      return id.isNull(); // true of no row, as file statistics show
    }
    return Settings.areFew(table.spark(), storedRows)
        ? lit(true)
        : Touched.test(changes, id, resources);
  }

  private DeltaMergeBuilder merge(
      Dataset<Row> rows, Column touched, ChangeSet changes, Column passed) {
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
                rows.unionByName(sentry(passed), true).as("source"),
                col("target." + id).equalTo(col("source." + id)).and(touched));
    // A MERGE needs one clause, and only this one writes no file when it has nothing to do.
    if (changes.removes() > 0 || changes.isEmpty()) {
      merge = merge.whenMatched(action.equalTo(ChangeSet.REMOVE)).delete();
    }
    if (changes.updates() > 0) {
      Map<String, Column> changing = new LinkedHashMap<>(values);
      changing.remove(id); // Delta refuses to update an identity column, even to the same value
      merge = merge.whenMatched().update(changing);
    }
    return changes.isEmpty()
        ? merge
        : merge.whenNotMatched(action.equalTo(ChangeSet.INSERT)).insert(values);
  }

  /** A row that matches nothing and does nothing, but that MERGE cannot read without the checks. */
  private Dataset<Row> sentry(Column passed) {
    return table
        .spark()
        .range(0, 1, 1, 1)
        .select(
            when(passed, "none").otherwise(ChangeSet.INSERT).as(ACTION),
            when(passed, Long.MIN_VALUE).as(job.layout().surrogateKey()));
  }
}
