package dev.varve.internal.source;

import static java.util.stream.Collectors.toMap;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.format_string;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.source.text.Splitter;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;

/** Facts at a path, read by the same rules as a dimension's sources. */
public final class FactFiles {

  /** Marks the columns of a delimited file, whose cells a load would have tidied. */
  static final String DELIMITED = "varve.delimited";

  private FactFiles() {}

  /**
   * Reads a file, a folder or a Delta table, and refuses text with a row that does not parse.
   *
   * @param options those of a source's reader, such as {@code encoding}
   * @param key the facts' key columns, by which the header of a delimited file is known
   */
  public static Dataset<Row> read(
      SparkSession spark, Job job, String path, Map<String, String> options, List<String> key) {
    FileListing listing = new FileListing(SessionInternals.hadoopConf(spark));
    if (listing.isDelta(path)) {
      if (!options.isEmpty()) {
        throw new InvalidJobException(path + " is a Delta table, which takes no --option.");
      }
      return DeltaStore.atPath(spark, path).read();
    }
    Input input = DataFile.input(Input.Kind.SNAPSHOT, path, Instant.EPOCH, listing.files(path));
    Job plain = plain(job, new Location.Path(path, null, options), key);
    return Splitter.retryingUncut(
        mayCut -> read(ReadContext.forFacts(spark, plain, input, mayCut), input));
  }

  /** Those rows without the lines of a delimited file that have nothing in any cell. */
  public static Dataset<Row> withoutBlankLines(Dataset<Row> rows) {
    return rows.where(
        Stream.of(rows.schema().fields())
            .map(
                it ->
                    it.metadata().contains(DELIMITED)
                        ? FactValues.tidied(it).isNotNull()
                        : lit(true))
            .reduce(lit(false), Column::or));
  }

  private static Dataset<Row> read(ReadContext reading, Input input) {
    List<Scan> scans = FileSource.read(reading, input.kind(), List.of(input));
    if (scans.isEmpty()) {
      throw new RefusedException(input.name() + " is empty: it has neither rows nor columns.");
    }
    for (Scan scan : scans) {
      if (!types(scan).equals(types(scans.get(0)))) {
        throw new RefusedException(
            "%s and %s differ in their columns or types. Take them one at a time."
                .formatted(scans.get(0).name(), scan.name()));
      }
    }
    return scans.stream().map(FactFiles::checked).reduce(Dataset::unionByName).orElseThrow();
  }

  private static Map<String, String> types(Scan scan) {
    return Stream.of(scan.columns().fields())
        .collect(toMap(it -> ColumnNames.fold(it.name()), it -> it.dataType().catalogString()));
  }

  private static Dataset<Row> checked(Scan scan) {
    if (scan.origin().isText()) {
      Column line = format_string("%s, line %s: %s", scan.file(), col(Scan.ROW), col(Scan.FAULT));
      Dataset<Row> bad = scan.rows().where(col(Scan.FAULT).isNotNull());
      // A ragged line comes once for each way in which its key can be read.
      List<String> faults =
          bad.select(line).as(Encoders.STRING()).takeAsList(10).stream().distinct().toList();
      if (!faults.isEmpty()) {
        throw new RefusedException("Some rows cannot be read:\n  " + String.join("\n  ", faults));
      }
    }
    Stream<Column> columns =
        Stream.of(scan.columns().fields()).map(it -> column(it, scan.origin()));
    return scan.rows().select(columns.toArray(Column[]::new));
  }

  private static Column column(StructField field, Scan.Origin origin) {
    Column column = ColumnNames.column(field.name());
    if (origin == Scan.Origin.DELIMITED) {
      return column.as(field.name(), new MetadataBuilder().putBoolean(DELIMITED, true).build());
    }
    // Few formats can store a column that has no type.
    boolean untyped = origin == Scan.Origin.TYPED && field.dataType().equals(DataTypes.NullType);
    return untyped ? column.cast(DataTypes.StringType).as(field.name()) : column;
  }

  /** The job's settings for its own sources do not apply to facts. */
  private static Job plain(Job job, Location path, List<String> key) {
    return new Job(
        job.name(),
        key,
        job.target(),
        Source.of(path, Map.of()),
        null,
        null,
        null,
        List.of(),
        job.type(),
        Map.of(),
        Map.of(),
        job.layout(),
        job.timezone(),
        job.deletes(),
        job.newColumns(),
        Job.BadRows.REFUSE,
        true,
        null,
        job.revisions(),
        job.guards());
  }
}
