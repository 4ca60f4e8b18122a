package dev.varve.internal.init;

import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.envelope.DmsFiles;
import dev.varve.internal.source.envelope.Envelopes;
import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.files.PathContents;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Envelope;
import dev.varve.job.Location;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Tells which tool, if any, wrote a source. */
final class EnvelopeSigns {

  private static final String DMS_FILE = DmsFiles.FULL_LOAD + "|\\d{8}-\\d{9}\\..*";
  private static final int SAMPLE = 1_000;

  private EnvelopeSigns() {}

  /** By the names of its files, since DMS's differ too much to be read as one snapshot. */
  static Optional<Envelope> inNames(Location source, Configuration hadoop) {
    FileListing listing = new FileListing(hadoop);
    boolean dms =
        source instanceof Location.Path path
            && !path.path().contains("{")
            && !listing.isDelta(path.path())
            && listing.files(path.path()).stream()
                .anyMatch(it -> PathContents.fileName(it.path()).matches(DMS_FILE));
    return dms ? Optional.of(Envelope.DMS) : Optional.empty();
  }

  /** By the rows that it gives as a snapshot. */
  static Optional<Envelope> inRows(SourceBatch all) {
    StructType columns = all.shape().attributes();
    Set<String> names = ColumnNames.setOf(columns);
    if (names.containsAll(List.of("op", "source", "after"))
        || (names.contains("schema") && has(columns, "payload", "op"))
        || Envelopes.valueIn(columns).filter(it -> holdsEvents(all, it)).isPresent()) {
      return Optional.of(Envelope.DEBEZIUM);
    }
    boolean dms = !columns.isEmpty() && columns.apply(0).name().equals(DmsFiles.OP);
    return dms ? Optional.of(Envelope.DMS) : Optional.empty();
  }

  /** Conditions for rows that each bring another member, and so can show the key. */
  static List<String> inserts(Envelope envelope) {
    return envelope == Envelope.DEBEZIUM
        ? List.of(Envelope.OP + " IN ('r', 'c')", Envelope.OP + " = 'r'")
        : List.of(Envelope.OP + " = 'I'", "NOT " + Envelope.FILE_AND_LINE.get(0));
  }

  /** Without a header, the time of a file's first row passes for a name. */
  static void requireHeader(Shape shape, String source) {
    if (Stream.of(shape.attributes().fieldNames()).anyMatch(it -> it.matches("\\d{4}-\\d\\d-.*"))) {
      throw new RefusedException(
          "%s holds DMS's files without a header. Name their columns, but for Op, as in --option header=changed_at,id,name."
              .formatted(source));
    }
  }

  private static boolean has(StructType columns, String column, String field) {
    return ColumnNames.find(columns, column)
        .filter(
            it -> it.dataType() instanceof StructType own && ColumnNames.setOf(own).contains(field))
        .isPresent();
  }

  private static boolean holdsEvents(SourceBatch all, StructField column) {
    Column text = Proposal.value(column).cast(StringType);
    Column event =
        text.contains("\"op\"").and(text.contains("\"source\"")).and(text.contains("\"after\""));
    return !all.rows().limit(SAMPLE).where(event).isEmpty();
  }
}
