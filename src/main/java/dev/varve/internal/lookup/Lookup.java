package dev.varve.internal.lookup;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.source.FactFiles;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.model.LookupOptions;
import dev.varve.model.LookupReport;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Facts, each with the surrogate key of the version that was valid at its time. */
public final class Lookup {

  private static final int SAMPLES = 10;

  private final Job job;
  private final FactColumns columns;
  private final Dataset<Row> joined;
  private final Column surrogateKey;

  private Lookup(Job job, FactColumns columns, Dataset<Row> joined, Column surrogateKey) {
    this.job = job;
    this.columns = columns;
    this.joined = joined;
    this.surrogateKey = surrogateKey;
  }

  /** The facts in a file, a folder or a Delta table. */
  public static Dataset<Row> read(
      SparkSession spark, Job job, String path, Map<String, String> reader, LookupOptions options) {
    return FactFiles.read(spark, job, path, reader, FactColumns.keyNames(job, options));
  }

  /** Inserts a placeholder for each key that the dimension has not seen, and counts them. */
  public static long infer(
      Job job, DimensionState state, Dataset<Row> facts, LookupOptions options) {
    FactColumns columns = FactColumns.of(job, state.shape(), options, facts.schema());
    return new Inference(job, state, facts, columns).execute();
  }

  /** Reads the dimension now. The facts are not read until the result is used. */
  public static Lookup of(
      Job job, DimensionState state, Dataset<Row> facts, LookupOptions options) {
    Dimension dimension = state.requireDimension();
    FactColumns columns = FactColumns.of(job, state.shape(), options, facts.schema());
    StructType key = state.shape().key();
    Probe probe = Probe.of(job, facts, columns, key);

    TableTotals totals = state.totals();
    Intervals stored = Intervals.of(dimension, columns.comparable(key), totals.rows());
    Intervals intervals = columns.versioned() ? stored : stored.timeless();
    String table = state.table().name();
    Search search =
        BroadcastSearch.suits(facts.sparkSession(), intervals, key)
            ? BroadcastSearch.of(intervals, table)
            : new ShuffleSearch(intervals, Buckets.survey(intervals, table), job.allowNullKeys());
    Dataset<Row> joined = search.apply(probe);

    Column id = col(Intervals.ID);
    return new Lookup(
        job, columns, joined, totals.unknown().map(it -> coalesce(id, lit(it.key()))).orElse(id));
  }

  public Dataset<Row> rows() {
    return joined
        .withColumn(columns.output(), surrogateKey)
        .drop(
            Stream.of(joined.columns())
                .filter(name -> name.startsWith(Intervals.PREFIX))
                .toArray(String[]::new));
  }

  public LookupReport report(long inferred) {
    // As text, since that is how a key comes back from a delimited file.
    Column rekeyed =
        columns.rekeys()
            ? not(text(ColumnNames.column(columns.output())).eqNullSafe(text(surrogateKey)))
            : lit(false);
    Row counts =
        joined
            .agg(
                count("*").as("facts"),
                count(Intervals.ID).as("matched"),
                count_if(rekeyed).as("rekeyed"))
            .first();
    long matched = counts.getAs("matched");
    long unmatched = counts.<Long>getAs("facts") - matched;
    return new LookupReport(
        job.name(),
        columns.output(),
        matched,
        unmatched,
        counts.<Long>getAs("rekeyed"),
        inferred,
        unmatched == 0 ? List.of() : samples());
  }

  private List<String> samples() {
    List<String> names =
        Stream.concat(columns.key().stream(), Stream.ofNullable(columns.at()))
            .map(StructField::name)
            .toList();
    return joined
        .where(col(Intervals.ID).isNull())
        .select(names.stream().map(name -> text(ColumnNames.column(name))).toArray(Column[]::new))
        .takeAsList(SAMPLES)
        .stream()
        .map(
            row ->
                IntStream.range(0, names.size())
                    .mapToObj(i -> names.get(i) + "=" + row.getString(i))
                    .collect(Collectors.joining(", ")))
        .toList();
  }

  private static Column text(Column value) {
    return value.cast(StringType);
  }
}
