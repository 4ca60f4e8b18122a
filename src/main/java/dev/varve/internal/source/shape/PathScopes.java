package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.element_at;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.TidyText;
import dev.varve.job.Job;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The scope columns that the paths of a load's snapshots give, as columns of their rows. */
final class PathScopes {

  private final ReadContext reading;

  /** By extract, since the snapshots come first. */
  private final List<Input> snapshots;

  private final List<String> columns;

  PathScopes(ReadContext reading) {
    this.reading = reading;
    snapshots =
        reading.extracts().stream()
            .map(it -> it.get(0))
            .filter(it -> it.kind() == Input.Kind.SNAPSHOT)
            .toList();
    columns =
        reading.job().scope().stream()
            .filter(column -> snapshots.stream().allMatch(it -> it.scope().containsKey(column)))
            .filter(column -> !snapshots.isEmpty())
            .toList();
  }

  /**
   * Whether an input closes its scope even if it has no columns. A bare folder may be unwritten.
   */
  static boolean mayBeBlank(Job job, Input input) {
    return !job.scope().isEmpty()
        && input.scope().keySet().containsAll(job.scope())
        && (input.modified() > 0 || (input.parts() != null && input.parts().success()));
  }

  /** Runs a scan's transforms so that they see the path's columns, and keep them. */
  Scan around(Scan scan, UnaryOperator<Scan> transforms) {
    if (scan.kind() != Input.Kind.SNAPSHOT) {
      return transforms.apply(scan);
    }
    SourceTransforms steps = reading.steps(scan.kind());
    Set<String> own = ColumnNames.setOf(scan.columns());
    own.addAll(Stream.of(scan.columns().fieldNames()).map(steps::renamed).toList());
    Scan transformed = transforms.apply(withTexts(scan, own));
    Scan kept = withTexts(transformed, ColumnNames.setOf(transformed.columns()));
    steps.require(kept, reading.job().scope(), "snapshots.scope");
    return kept;
  }

  /** Converts the paths' texts as a cell would be, and refuses one that does not fit. */
  Converted convert(Shape shape) {
    List<StructField> stored =
        snapshots.isEmpty()
            ? List.of()
            : reading.job().scope().stream().map(it -> stored(shape, it)).toList();
    Set<String> given = ColumnNames.setOf(columns);
    List<StructField> fields = stored.stream().filter(it -> given.contains(it.name())).toList();
    if (fields.isEmpty()) {
      return new Converted(reading, fields, List.of());
    }
    CheckedCasts casts = new CheckedCasts(reading.job(), texts());
    List<Column> selected = new ArrayList<>(List.of(col(Scan.EXTRACT)));
    fields.forEach(it -> selected.add(casts.to(it.name(), it.dataType()).as(it.name())));
    selected.add(casts.fault().as(Scan.FAULT));
    List<Row> rows = casts.rows().select(selected.toArray(Column[]::new)).collectAsList();
    for (Row row : rows) {
      if (row.getAs(Scan.FAULT) != null) {
        Input snapshot = snapshots.get(row.<Integer>getAs(Scan.EXTRACT));
        throw new RefusedException(
            "The path %s does not fit its scope's type, in %s"
                .formatted(snapshot.name(), row.getAs(Scan.FAULT)),
            snapshot.asOf());
      }
    }
    requireOneSpelling(fields, rows);
    return new Converted(reading, fields, rows);
  }

  /** Folders called 1 and 01 may be one scope, and nothing would tell which snapshot stands. */
  private void requireOneSpelling(List<StructField> fields, List<Row> values) {
    Map<List<Object>, Input> seen = new HashMap<>();
    for (Row row : values) {
      Input snapshot = snapshots.get(row.<Integer>getAs(Scan.EXTRACT));
      List<Object> scope = fields.stream().<Object>map(it -> row.getAs(it.name())).toList();
      Input other = seen.put(List.of(snapshot.asOf(), scope), snapshot);
      if (other != null) {
        throw new RefusedException(
            "%s and %s are each a snapshot of the scope %s at one time. Remove one."
                .formatted(other.name(), snapshot.name(), scope),
            snapshot.asOf());
      }
    }
  }

  /**
   * The paths' values in the stored types.
   *
   * @param values a row for each snapshot, in the order of the extracts
   */
  record Converted(ReadContext reading, List<StructField> fields, List<Row> values) {

    /** Gives each row its path's values. One whose own cell says otherwise is bad. */
    Scan imposeOn(Scan scan) {
      if (fields.isEmpty() || scan.kind() != Input.Kind.SNAPSHOT) {
        return scan;
      }
      CheckedCasts casts = new CheckedCasts(reading.job(), scan);
      Map<String, Column> imposed = new LinkedHashMap<>();
      for (StructField field : fields) {
        String name = field.name();
        Column ofPath = byExtract(values.stream().map(it -> it.getAs(name)), field.dataType());
        Column own = TextKeys.composed(casts.to(name, field.dataType()), field.dataType());
        casts.faultIf(
            own.isNotNull().and(not(own.eqNullSafe(ofPath))),
            concat(
                lit("column %s is '".formatted(name)),
                own.cast(StringType),
                lit("', but the path says '"),
                coalesce(ofPath.cast(StringType), lit("")),
                lit("'. Correct it, or move the row to the file of its scope.")));
        imposed.put(name, ofPath);
      }
      imposed.put(Scan.FAULT, casts.fault());
      imposed.put(CheckedCasts.ROUNDED, casts.isRounded());
      return scan.with(casts.rows().withColumns(imposed));
    }

    /** As {@link SourceBatch#pathScopes}. */
    Optional<Dataset<Row>> whole() {
      if (fields.isEmpty() || fields.size() < reading.job().scope().size()) {
        return Optional.empty();
      }
      StructType schema = new StructType().add(SourceBatch.EXTRACT, IntegerType);
      for (StructField field : fields) {
        schema = schema.add(field.name(), field.dataType());
      }
      return Optional.of(
          reading
              .spark()
              .createDataFrame(values, schema.add(Scan.FAULT, StringType))
              .drop(Scan.FAULT));
    }
  }

  private Scan withTexts(Scan scan, Set<String> present) {
    List<String> missing = columns.stream().filter(it -> !present.contains(it)).toList();
    if (missing.isEmpty()) {
      return scan;
    }
    Map<String, Column> added = new LinkedHashMap<>();
    missing.forEach(
        it ->
            added.put(it, byExtract(snapshots.stream().map(input -> text(input, it)), StringType)));
    return scan.with(scan.rows().withColumns(added));
  }

  /** A scan with one row for each path. */
  private Scan texts() {
    StructType schema = new StructType().add(Scan.EXTRACT, IntegerType);
    Dataset<Row> extracts =
        reading
            .spark()
            .createDataFrame(
                IntStream.range(0, snapshots.size()).mapToObj(RowFactory::create).toList(), schema)
            .withColumn(Scan.FAULT, lit(null).cast(StringType))
            .withColumn(Scan.KEY_LOST, lit(false));
    return withTexts(
        new Scan(
            Input.Kind.SNAPSHOT,
            Scan.Origin.DELIMITED,
            snapshots.get(0).name(),
            extracts,
            Set.of()),
        Set.of());
  }

  private static @Nullable String text(Input snapshot, String column) {
    String text = snapshot.scope().getOrDefault(column, "");
    return text.isEmpty() ? null : TidyText.composed(text);
  }

  private static Column byExtract(Stream<?> values, DataType type) {
    Column all = array(values.map(it -> lit(it).cast(type)).toArray(Column[]::new));
    return element_at(all, col(Scan.EXTRACT).plus(1));
  }

  private static StructField stored(Shape shape, String column) {
    return ColumnNames.find(shape.key(), column)
        .or(() -> ColumnNames.find(shape.attributes(), column))
        .orElseThrow(
            () ->
                new RefusedException(
                    "snapshots.scope names %s, which the table does not store, so nothing would tell in which scope a member is. Give it a role in columns, and set new_columns to add."
                        .formatted(column)));
  }
}
