package dev.varve.internal.source.delta;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.query.DataFrameSource;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Location;
import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalog.Table;

/**
 * A Delta table as a source. It is read at a fixed version, and so needs no copy.
 *
 * @param name what the ledger calls it: its path, unless it is in a catalog
 */
public record DeltaSource(String name, DeltaStore table) {

  /** The Delta table at a location, if that is what it holds. */
  public static Optional<DeltaSource> find(
      SparkSession caller, SparkSession spark, Location location) {
    if (location instanceof Location.Path path) {
      boolean delta = new FileListing(SessionInternals.hadoopConf(spark)).isDelta(path.path());
      return delta ? Optional.of(at(spark, path.path())) : Optional.empty();
    }
    return location instanceof Location.Table table
        ? qualified(caller, table)
            .flatMap(it -> DeltaStore.named(spark, it))
            .map(it -> new DeltaSource(DataFrameSource.name(location), it))
        : Optional.empty();
  }

  public static DeltaSource at(SparkSession spark, String path) {
    return new DeltaSource(path, DeltaStore.atPath(spark, path));
  }

  /** The load's session does not share the caller's current catalog and schema. */
  private static Optional<String> qualified(SparkSession caller, Location.Table table) {
    try {
      Table found = caller.catalog().getTable(table.name());
      if (found.isTemporary() || found.tableType().equals("VIEW")) {
        return Optional.empty();
      }
      List<String> path = new ArrayList<>(List.of(found.namespace()));
      if (!found.catalog().equals("spark_catalog")) {
        path.add(0, found.catalog());
      }
      path.add(found.name());
      return Optional.of(path.stream().map(ColumnNames::quote).collect(Collectors.joining(".")));
    } catch (AnalysisException e) {
      return Optional.empty(); // Reading it will report that there is none.
    }
  }

  /** The table's latest version. */
  public Input latest(Input.Kind kind, Instant asOf) {
    return new Input(kind, name, asOf, 0, 0, table.id(), table.history(1).get(0).version(), null);
  }

  public static void requireNoOptions(String setting, Location.Path path) {
    if (!path.options().isEmpty()) {
      throw new InvalidJobException(
          "%s.options does not apply to a Delta table. For its changes set change_feed: true; for an older version use a query with VERSION AS OF."
              .formatted(setting));
    }
  }

  public static Scan read(SparkSession caller, ReadContext reading, Input input) {
    SourceTransforms steps = reading.steps(input.kind());
    Location location = steps.source().location();
    if (location instanceof Location.Path path) {
      requireNoOptions(steps.setting(), path);
    }
    String name = input.feed() == null ? input.name() : input.feed().table();
    DeltaSource source =
        location instanceof Location.Table && DataFrameSource.name(location).equals(name)
            ? find(caller, reading.spark(), location).orElseThrow(() -> DataFile.changed(name))
            : at(reading.spark(), name);
    if (input.feed() != null) {
      return new ChangeFeed(name, source.table).read(reading, input, input.feed());
    }
    Dataset<Row> rows = source.table.read(Objects.requireNonNull(input.version()));
    return Scan.whole(reading, input, reading.wanted(input, rows));
  }
}
