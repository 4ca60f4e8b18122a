package dev.varve.internal.init;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.min;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.text.UsualName;
import dev.varve.job.DimensionType;
import dev.varve.job.Envelope;
import dev.varve.job.Guards;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.job.Target;
import dev.varve.model.InitOptions;
import dev.varve.model.RefusedException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a source's rows call for.
 *
 * @param rename the columns whose names the dimension needs for its own, and their new names
 * @param ignored the columns not to store, and why
 * @param problem what is wrong with one of the {@code badRows}
 */
record Proposal(
    List<String> columns,
    SourceKey key,
    Map<String, String> types,
    Map<String, String> rename,
    Map<String, String> ignored,
    long badRows,
    @Nullable String problem,
    @Nullable Envelope envelope,
    @Nullable String effectiveAt) {

  private static final List<String> RESERVED = job(Source.PLAIN).reservedColumns();

  /** A job with no key, which takes every column as it comes. */
  static Job survey(Location location, @Nullable String where, @Nullable Envelope envelope) {
    Map<String, String> rename = new LinkedHashMap<>();
    RESERVED.forEach(name -> rename.put(name, UsualName.MOVED + name));
    return job(Source.of(location, rename, where, envelope));
  }

  /** From what a {@link #survey} has read. Empty if that has no key. */
  static Optional<Proposal> of(SourceBatch all, @Nullable Envelope envelope, InitOptions options) {
    String name = all.extracts().get(0).name();
    if (envelope == Envelope.DMS) {
      EnvelopeSigns.requireHeader(all.shape(), name);
    }
    Column problem = col(SourceBatch.PROBLEM);
    Row counts =
        all.rows()
            .agg(count("*").as("rows"), count(problem).as("bad"), min(problem).as("example"))
            .first();
    long rows = counts.getAs("rows");
    long badRows = counts.getAs("bad");
    String example = counts.getAs("example");
    if (rows == 0 && envelope != null) {
      return Optional.empty();
    }
    if (rows == badRows) {
      throw new RefusedException(
          example == null
              ? name + " has no rows to propose a key from. Run init on an extract that has some."
              : example);
    }
    Map<String, String> ignored = ignored(all.shape().attributes());
    List<StructField> fields =
        Arrays.stream(all.shape().attributes().fields())
            .filter(it -> !ignored.containsKey(it.name()))
            .toList();
    List<String> columns = Arrays.asList(all.shape().attributes().fieldNames());
    Map<String, String> rename = new LinkedHashMap<>();
    RESERVED.stream()
        .filter(it -> columns.contains(UsualName.MOVED + it))
        .forEach(it -> rename.put(it, UsualName.MOVED + it));

    Dataset<Row> good = all.rows().where(problem.isNull());
    // Debezium's text is text in its database.
    Map<String, String> types =
        envelope == Envelope.DEBEZIUM ? Map.of() : TextTypes.of(good, fields);
    String time = envelope == Envelope.DMS ? firstTimestamp(name, fields, types) : null;
    Optional<RangedRows> ranged =
        envelope == null && options.as() != InitOptions.Use.SNAPSHOTS
            ? RangedRows.find(good, fields, types, options)
            : Optional.empty();
    Optional<SourceKey> key;
    if (options.as() == InitOptions.Use.TIMELINES
        || ranged.filter(RangedRows::areHistories).isPresent()) {
      key =
          Optional.of(
              SourceKey.ofTimelines(good, ranged.orElseThrow(() -> noTimelines(name)), name));
    } else {
      String seen = (rows - badRows) + (envelope == null ? " rows" : " inserts");
      key =
          SourceKey.ofRows(good, fields, types, options.key(), seen)
              .map(it -> ranged.map(it::besides).orElse(it));
    }
    key.ifPresent(it -> ignored.putAll(it.loaders()));
    return key.map(
        it -> new Proposal(columns, it, types, rename, ignored, badRows, example, envelope, time));
  }

  private static RefusedException noTimelines(String source) {
    return new RefusedException(
        "%s has no two columns of dates or ISO times between which the rows of a member follow each other. Name the key with --key, or write a job with timelines, and a format in types."
            .formatted(source));
  }

  /** DMS puts its own before the table's columns. */
  private static String firstTimestamp(
      String source, List<StructField> fields, Map<String, String> types) {
    return fields.stream()
        .filter(
            it -> types.getOrDefault(it.name(), it.dataType().typeName()).startsWith("timestamp"))
        .map(StructField::name)
        .findFirst()
        .orElseThrow(
            () ->
                new RefusedException(
                    "%s comes from DMS, but no column tells the time of a change. Set TimestampColumnName on its endpoint."
                        .formatted(source)));
  }

  static Column value(StructField field) {
    return col(SourceBatch.VALUES).getField(field.name());
  }

  private static Map<String, String> ignored(StructType columns) {
    Map<String, String> why = new LinkedHashMap<>();
    for (StructField field : columns.fields()) {
      if (field.name().equals("_c0")) {
        why.put(field.name(), "the first column has no name, like a column of row numbers");
      } else if (field
          .dataType()
          .catalogString()
          .matches("(?s)(.*[<:,])?(void|struct<>)([>,].*)?")) {
        why.put(field.name(), "no value tells its type; to store it, give one in types");
      }
    }
    return why;
  }

  private static Job job(Source source) {
    return new Job(
        "init",
        List.of(),
        new Target(Target.Kind.PATH, "/", Map.of()),
        source.envelope() == null ? source : null,
        source.envelope() == null ? null : source,
        null,
        null,
        List.of(),
        DimensionType.TYPE_2,
        Map.of(),
        Map.of(),
        Layout.DEFAULT,
        ZoneId.of("UTC"),
        Job.Deletes.CLOSE,
        Job.NewColumns.ADD,
        Job.BadRows.QUARANTINE,
        false,
        null,
        Job.Revisions.DISCARD,
        Guards.DEFAULT);
  }
}
