package dev.varve.source;

import static java.util.stream.Collectors.toMap;
import static org.apache.spark.sql.functions.col;

import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.job.Names;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import dev.varve.model.Shape;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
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
   * @param key the facts' key columns, by which the header of a delimited file is known
   */
  public static Dataset<Row> read(SparkSession spark, Job job, String path, List<String> key) {
    Listing listing = new Listing(spark.sessionState().newHadoopConf());
    if (listing.isDelta(path)) {
      return spark.read().format("delta").load(path);
    }
    Input input = DataFile.input(Input.Kind.SNAPSHOT, path, Instant.EPOCH, listing.files(path));
    Job plain = plain(job, path, key);
    try {
      return read(new Reading(spark, plain, Shape.NONE, List.of(input), true), input);
    } catch (Exception e) {
      if (ExceptionUtils.indexOfType(e, Piece.CutInsideQuotes.class) < 0) {
        throw e;
      }
      return read(new Reading(spark, plain, Shape.NONE, List.of(input), false), input);
    }
  }

  private static Dataset<Row> read(Reading reading, Input input) {
    List<Part> parts = FileSource.read(reading, input.kind(), List.of(input));
    if (parts.isEmpty()) {
      throw new RefusedException(input.name() + " is empty: it has neither rows nor columns.");
    }
    for (Part part : parts) {
      if (!types(part).equals(types(parts.get(0)))) {
        throw new RefusedException(
            "%s and %s differ in their columns or types. Look them up one at a time."
                .formatted(parts.get(0).name(), part.name()));
      }
    }
    return parts.stream().map(FactFiles::checked).reduce(Dataset::unionByName).orElseThrow();
  }

  private static Map<String, String> types(Part part) {
    return Stream.of(part.columns().fields())
        .collect(toMap(it -> Names.fold(it.name()), it -> it.dataType().catalogString()));
  }

  private static Dataset<Row> checked(Part part) {
    if (part.origin().isText()) {
      List<String> faults =
          part
              .rows()
              .where(col(Part.FAULT).isNotNull())
              .select(part.file(), col(Part.ROW), col(Part.FAULT))
              .takeAsList(10)
              .stream()
              .map(row -> "%s, line %s: %s".formatted(row.get(0), row.get(1), row.get(2)))
              .toList();
      if (!faults.isEmpty()) {
        throw new RefusedException("Some facts cannot be read:\n  " + String.join("\n  ", faults));
      }
    }
    return part.rows()
        .select(
            Stream.of(part.columns().fields())
                .map(it -> column(it, part.origin()))
                .toArray(Column[]::new));
  }

  private static Column column(StructField field, Part.Origin origin) {
    Column column = Names.column(field.name());
    if (origin == Part.Origin.DELIMITED) {
      return column.as(field.name(), new MetadataBuilder().putBoolean(DELIMITED, true).build());
    }
    // Few formats can store a column that has no type.
    boolean untyped = origin == Part.Origin.TYPED && field.dataType().equals(DataTypes.NullType);
    return untyped ? column.cast(DataTypes.StringType).as(field.name()) : column;
  }

  /** The job's settings for its own sources do not apply to facts. */
  private static Job plain(Job job, String path, List<String> key) {
    return new Job(
        job.name(),
        key,
        job.target(),
        Source.of(new Location.Path(path, null, TextOptions.OF_FACTS), Map.of()),
        null,
        job.type(),
        Map.of(),
        Map.of(),
        job.layout(),
        job.timezone(),
        job.deletes(),
        job.newColumns(),
        Job.BadRows.REFUSE,
        true,
        false,
        job.guards());
  }
}
