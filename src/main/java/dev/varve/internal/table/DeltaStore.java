package dev.varve.internal.table;

import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Target;
import dev.varve.model.RefusedException;
import io.delta.tables.DeltaTable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.IntervalUtils;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SerializableConfiguration;

/** A Delta table that may not exist yet, addressed the same way by path or by catalog name. */
public record DeltaStore(SparkSession spark, Target target) {

  private boolean byPath() {
    return target.kind() == Target.Kind.PATH;
  }

  public String name() {
    return target.name();
  }

  /** The table's name in SQL. */
  public String identifier() {
    return byPath() ? "delta." + ColumnNames.quote(name()) : name();
  }

  public DeltaStore sibling(String suffix) {
    return new DeltaStore(spark, target.sibling(suffix));
  }

  public boolean exists() {
    return byPath() ? log().newest() != CommitLog.NONE : spark.catalog().tableExists(name());
  }

  public DeltaTable delta() {
    return byPath() ? DeltaTable.forPath(spark, name()) : DeltaTable.forName(spark, name());
  }

  public Dataset<Row> read() {
    return read(spark.read());
  }

  public Dataset<Row> read(long version) {
    return read(spark.read().option("versionAsOf", version));
  }

  private Dataset<Row> read(DataFrameReader reader) {
    return byPath() ? reader.format("delta").load(name()) : reader.table(name());
  }

  /** The id that Delta gave the table when it was created. */
  public String id() {
    return delta().detail().select("id").first().getString(0);
  }

  public Map<String, String> properties() {
    return Map.copyOf(delta().detail().select("properties").first().<String, String>getJavaMap(0));
  }

  void setProperties(Map<String, String> properties) {
    if (properties.isEmpty()) {
      return;
    }
    spark.sql("ALTER TABLE " + identifier() + " " + setting(properties));
  }

  /** The clause of ALTER TABLE that sets properties. */
  static String setting(Map<String, String> properties) {
    return properties.entrySet().stream()
        .map(it -> literal(it.getKey()) + " = " + literal(it.getValue()))
        .collect(Collectors.joining(", ", "SET TBLPROPERTIES (", ")"));
  }

  private static String literal(String text) {
    return Literal.create(text, StringType).sql();
  }

  /** How long VACUUM keeps the files that the table no longer uses. */
  public Duration retention() {
    String text = properties().getOrDefault("delta.deletedFileRetentionDuration", "1 week");
    CalendarInterval interval = IntervalUtils.stringToInterval(UTF8String.fromString(text));
    return Duration.ofDays(interval.days).plus(interval.microseconds, ChronoUnit.MICROS);
  }

  /** The table's folder. A table in a catalog has none until it exists. */
  public Path location() {
    if (byPath()) {
      return new Path(name());
    }
    // Unlike detail(), this reads no table state. A column of that name would come earlier.
    return spark.sql("DESCRIBE TABLE EXTENDED " + identifier()).collectAsList().stream()
        .filter(row -> "Location".equals(row.getString(0)))
        .reduce((earlier, later) -> later)
        .map(row -> new Path(row.getString(1)))
        .orElseThrow(() -> new RefusedException(name() + " is not a Delta table."));
  }

  /** The table's log, which need not exist for a path. */
  public CommitLog log() {
    return new CommitLog(
        location().toString(), new SerializableConfiguration(hadoopConfiguration()));
  }

  /** The newest version, or {@link CommitLog#NONE} if there is no table. */
  public long newestVersion() {
    if (!byPath() && !exists()) {
      return CommitLog.NONE;
    }
    long version = log().newest();
    if (!byPath() && version == CommitLog.NONE) {
      throw new RefusedException(
          name() + " is not a Delta table. Convert it, or name another target.");
    }
    return version;
  }

  /** The settings for the table's file system, the session's among them. */
  public Configuration hadoopConfiguration() {
    return SessionInternals.hadoopConf(spark);
  }

  /** The newest commits that the log still has, newest first. */
  public List<Commit> history(long limit) {
    return delta()
        .history(Math.toIntExact(limit))
        .select("version", "timestamp", "operation", "operationParameters", "userMetadata")
        .collectAsList()
        .stream()
        .map(
            row ->
                new Commit(
                    row.getLong(0),
                    row.getInstant(1),
                    String.valueOf(row.getString(2)),
                    row.isNullAt(3) ? Map.of() : new HashMap<>(row.<String, String>getJavaMap(3)),
                    row.getString(4)))
        .toList();
  }

  /** Creates the table with these rows, in one commit. */
  void create(Dataset<Row> rows, Map<String, String> properties)
      throws TableAlreadyExistsException {
    if (byPath() && log().isBegun()) {
      createAmongLeftovers(rows, properties);
      return;
    }
    CreateTableWriter<Row> writer = rows.writeTo(identifier()).using("delta");
    for (Map.Entry<String, String> property : properties.entrySet()) {
      writer = writer.tableProperty(property.getKey(), property.getValue());
    }
    writer.create();
  }

  /**
   * Spark takes the files of a first load that died for a table. Its older writer asks the log, but
   * can pass only Delta's own properties. VACUUM deletes the leftovers in time.
   */
  private void createAmongLeftovers(Dataset<Row> rows, Map<String, String> properties) {
    Map<String, String> deltas = new HashMap<>();
    Map<String, String> others = new HashMap<>();
    properties.forEach(
        (name, value) -> (name.startsWith("delta.") ? deltas : others).put(name, value));
    rows.write().format("delta").mode(SaveMode.ErrorIfExists).options(deltas).save(name());
    CommitTag.onSchemaChange(spark, () -> setProperties(others));
  }

  /** Adds rows, and first the table or the columns that they need. */
  public void append(Dataset<Row> rows) {
    DataFrameWriter<Row> writer =
        rows.write().format("delta").mode(SaveMode.Append).option("mergeSchema", true);
    if (byPath()) {
      writer.save(name());
    } else {
      writer.saveAsTable(name());
    }
  }
}
