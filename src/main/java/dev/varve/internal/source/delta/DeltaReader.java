package dev.varve.internal.source.delta;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.source.Frames;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Location;
import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import io.delta.tables.DeltaTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalog.Table;
import org.jspecify.annotations.Nullable;

/**
 * A Delta table as a source. It is read at a fixed version, and so needs no copy.
 *
 * @param name what the ledger calls it: its path, unless it is in a catalog
 * @param qualified its full name in a catalog
 */
public record DeltaReader(SparkSession spark, String name, @Nullable String qualified) {

  public static DeltaReader at(SparkSession spark, String path) {
    return new DeltaReader(spark, path, null);
  }

  /** The Delta table at a location, if that is what it holds. */
  public static Optional<DeltaReader> find(
      SparkSession caller, SparkSession spark, Location location) {
    if (location instanceof Location.Path path) {
      boolean delta = new FileListing(SessionInternals.hadoopConf(spark)).isDelta(path.path());
      return delta ? Optional.of(at(spark, path.path())) : Optional.empty();
    }
    if (!(location instanceof Location.Table table)) {
      return Optional.empty();
    }
    try {
      Table found = caller.catalog().getTable(table.name());
      if (found.isTemporary() || found.tableType().equals("VIEW")) {
        return Optional.empty();
      }
      // The load's session does not share the caller's current catalog and schema.
      List<String> path = new ArrayList<>(List.of(found.namespace()));
      if (!found.catalog().equals("spark_catalog")) {
        path.add(0, found.catalog());
      }
      path.add(found.name());
      String qualified = path.stream().map(ColumnNames::quote).collect(Collectors.joining("."));
      DeltaTable.forName(spark, qualified);
      return Optional.of(new DeltaReader(spark, Frames.name(location), qualified));
    } catch (AnalysisException e) {
      // Another kind of table, or none at all, which reading it will report.
      return Optional.empty();
    }
  }

  public static List<Scan> read(SparkSession caller, ReadContext reading, Input input) {
    SourceTransforms steps = reading.steps(input.kind());
    boolean feed = steps.source().changeFeed();
    String name = feed ? ChangeFeed.tableOf(input) : input.name();
    Location location = steps.source().location();
    if (location instanceof Location.Path path && !path.options().isEmpty()) {
      throw new InvalidJobException(
          "%s.options does not apply to a Delta table. For its changes set change_feed: true; for an older version use a query with VERSION AS OF."
              .formatted(steps.setting()));
    }
    DeltaReader table =
        location instanceof Location.Table && Frames.name(location).equals(name)
            ? find(caller, reading.spark(), location).orElseThrow(() -> DataFile.changed(name))
            : at(reading.spark(), name);
    return feed
        ? ChangeFeed.read(reading, table, input)
        : List.of(Scan.whole(reading, input, table.asOf(Objects.requireNonNull(input.version()))));
  }

  DeltaTable table() {
    return qualified == null
        ? DeltaTable.forPath(spark, name)
        : DeltaTable.forName(spark, qualified);
  }

  /** The table's latest version. */
  public Input input(Input.Kind kind, Instant asOf) {
    DeltaTable table = table();
    String id = table.detail().select("id").first().getString(0);
    long version = table.history(1).select("version").first().getLong(0);
    return new Input(kind, name, asOf, 0, 0, id, version, null);
  }

  Dataset<Row> asOf(long version) {
    return load(Map.of("versionAsOf", Long.toString(version)));
  }

  Dataset<Row> load(Map<String, String> options) {
    DataFrameReader reader = spark.read().format("delta").options(options);
    return qualified == null ? reader.load(name) : reader.table(qualified);
  }
}
