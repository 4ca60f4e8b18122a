package dev.varve.internal.source.shape;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.source.delta.ChangeFeed;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.ReservedNames;
import dev.varve.job.ColumnRule;
import dev.varve.job.ColumnType;
import dev.varve.job.Job;
import dev.varve.job.Role;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Works out the shape that holds both the stored rows and the new ones. */
final class Shaper {

  private final Job job;
  private final Set<String> key;
  private final Shape table;
  private final Set<String> stored;
  private final Set<String> controls;
  private final boolean firstLoad;

  /** The key and the attributes so far, by folded name. */
  private final Map<String, StructField> fields = new LinkedHashMap<>();

  private Shaper(ReadContext reading) {
    job = reading.job();
    table = reading.stored();
    firstLoad = table.provisional();
    key = ColumnNames.setOf(job.key());
    controls = reading.steps(Input.Kind.CHANGES).controls();
    if (reading.steps(Input.Kind.CHANGES).source().changeFeed()) {
      controls.addAll(ChangeFeed.COLUMNS);
    }
    for (StructType columns : List.of(table.key(), table.attributes())) {
      Arrays.stream(columns.fields()).forEach(it -> put(it.name(), Types.plain(it.dataType())));
    }
    stored = ColumnNames.setOf(fields.values().stream().map(StructField::name).toList());
  }

  static Shape shape(ReadContext reading, List<Scan> parts) {
    Shaper shaper = new Shaper(reading);
    shaper.refuseTypos(reading, parts);
    for (Scan part : parts) {
      Arrays.stream(part.columns().fields()).forEach(column -> shaper.take(part, column));
    }
    return shaper.result();
  }

  private void refuseTypos(ReadContext reading, List<Scan> parts) {
    Set<String> known = ColumnNames.setOf(stored);
    known.addAll(controls);
    parts.forEach(part -> known.addAll(ColumnNames.setOf(part.columns())));
    refuseTypos("columns", job.columns(), ColumnRule::shared, known);
    // A type may also be for a column that only a source's SQL reads.
    for (Input.Kind kind : Input.Kind.values()) {
      reading.steps(kind).references().forEach(path -> known.add(path.get(0)));
    }
    refuseTypos("types", job.types(), ColumnType::shared, known);
  }

  private <T> void refuseTypos(
      String setting, Map<String, T> entries, Predicate<T> shared, Set<String> known) {
    for (Map.Entry<String, T> entry : entries.entrySet()) {
      String name = entry.getKey();
      if (!known.contains(name)
          && !shared.test(entry.getValue())
          && job.role(name) != Role.IGNORE) {
        throw new RefusedException(
            "%s names %s, but neither the source nor the table has such a column.%s"
                .formatted(setting, name, ColumnNames.nearest(name, known)));
      }
    }
  }

  private void take(Scan part, StructField column) {
    String name = column.name();
    boolean isNew = !key.contains(name) && !stored.contains(name);
    if (isIgnored(name) || (isNew && !admits(part, name))) {
      return;
    }
    ColumnType declared = job.types().get(name);
    StructField had = fields.get(ColumnNames.fold(name));
    DataType type = Types.plain(declared == null ? column.dataType() : declared.type());
    boolean inferred = declared == null && part.origin() == Scan.Origin.JSON;
    if (had == null || had.dataType().equals(DataTypes.NullType)) {
      put(name, inferred ? Types.roomy(type) : type);
      return;
    }
    DataType held = withNewFields(part, had, inferred ? Types.roomy(type) : type);
    if (inferred) {
      // One stray fraction must not change the type of a key.
      put(had.name(), key.contains(name) ? held : Types.widenFractions(held, type));
    } else {
      DataType wide = Types.widen(held, type);
      if (declared != null && !Types.fitsByName(type, wide)) {
        throw new RefusedException(
            "types makes %s %s, but the table stores it as %s, and a stored type can only widen. Correct types, or load it as a new column with rename."
                .formatted(name, type.simpleString(), had.dataType().simpleString()));
      }
      if (part.origin().isText()
          && had.dataType().equals(DataTypes.FloatType)
          && wide.equals(DataTypes.DoubleType)) {
        throw new RefusedException(
            "%s is stored as float. Widened to double, its values would all differ from the text and seem changed. Load it as a new column with rename."
                .formatted(name));
      }
      put(had.name(), wide);
    }
  }

  /** A field that a stored struct lacks follows {@code new_columns}, as a column does. */
  private DataType withNewFields(Scan part, StructField had, DataType type) {
    FieldPath first =
        FieldPath.in(had.name(), type).stream()
            .filter(it -> it.isLackedBy(had.dataType()))
            .findFirst()
            .orElse(null);
    if (first == null) {
      return had.dataType();
    }
    if (firstLoad || !stored.contains(had.name())) {
      return Types.withFieldsOf(had.dataType(), type);
    }
    if (job.newColumns() == Job.NewColumns.IGNORE) {
      return had.dataType();
    }
    if (key.contains(had.name())) {
      throw new RefusedException(
          "%s has a new field in the key, %s, which would make every member another. List the stored fields in types."
              .formatted(part.name(), first));
    }
    if (job.newColumns() == Job.NewColumns.REFUSE) {
      throw new RefusedException(
          "%s has a new field, %s, and new_columns is refuse. Set new_columns to add, or list the stored fields in types."
              .formatted(part.name(), first));
    }
    // A field that is null throughout can wait until a value tells its type.
    return Types.withFieldsOf(had.dataType(), Types.withoutVoidFields(type));
  }

  private boolean admits(Scan part, String name) {
    if (controls.contains(name) && !job.columns().containsKey(name)) {
      return false;
    }
    if (!firstLoad && job.newColumns() == Job.NewColumns.REFUSE) {
      throw new RefusedException(
          "%s has a new column, %s, and new_columns is refuse. Set new_columns to add, or give the column the role ignore."
              .formatted(part.name(), name));
    }
    return firstLoad || job.newColumns() == Job.NewColumns.ADD;
  }

  private Shape result() {
    List<StructField> attributes =
        fields.values().stream()
            .filter(it -> !key.contains(it.name()) && !isIgnored(it.name()))
            .toList();
    Set<String> reserved = ColumnNames.setOf(job.reservedColumns());
    attributes.forEach(it -> job.companion(it.name()).ifPresent(reserved::add));
    refuseNamesOfDelta(attributes);
    for (StructField field : fields.values()) {
      if (reserved.contains(field.name()) && !isIgnored(field.name())) {
        throw new RefusedException(
            "The source has a column called %s, a name that the dimension needs for a column of its own. Store it under another name with rename, choose other names in layout, or give it the role ignore."
                .formatted(field.name()));
      }
      // Only init reads without a key, and it stores nothing.
      if (Types.isVoid(field.dataType()) && !key.isEmpty()) {
        throw new RefusedException(
            "The column %s has no values that tell its type (%s). Give it one in types, or give it the role ignore."
                .formatted(field.name(), field.dataType().simpleString()));
      }
    }
    return new Shape(
        DataTypes.createStructType(
            job.key().stream().map(it -> keyField(it, fields.get(ColumnNames.fold(it)))).toList()),
        DataTypes.createStructType(attributes),
        firstLoad,
        attributes.stream()
            .flatMap(it -> FieldPath.in(it.name(), it.dataType()).stream())
            .filter(it -> !table.has(it))
            .collect(Collectors.toSet()));
  }

  private void refuseNamesOfDelta(List<StructField> attributes) {
    List<String> names = attributes.stream().map(StructField::name).toList();
    for (String name : ReservedNames.taken(names, job.target().properties())) {
      throw new RefusedException(
          "Delta needs the name %s for a column of its own, and could not change a table that has it. %s"
              .formatted(
                  name,
                  stored.contains(name)
                      ? "Give it another with ALTER TABLE ... RENAME COLUMN, and the same with rename."
                      : "Store it under another with rename, or give it the role ignore."));
    }
  }

  private static StructField keyField(String name, @Nullable StructField field) {
    if (field == null) {
      throw new RefusedException(
          "There are no rows yet to tell the type of %s. Run again when the source has some."
              .formatted(name));
    }
    return field;
  }

  private boolean isIgnored(String name) {
    return !key.contains(name) && job.role(name) == Role.IGNORE;
  }

  private void put(String name, DataType type) {
    fields.put(ColumnNames.fold(name), DataTypes.createStructField(name, type, true));
  }
}
