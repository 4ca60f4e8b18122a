package dev.varve.internal.source.shape;

import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.FloatType;
import static org.apache.spark.sql.types.DataTypes.NullType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.LooseText;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.ReservedNames;
import dev.varve.job.Job;
import dev.varve.job.Role;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Works out the shape that holds both the stored rows and the new ones. */
final class SchemaEvolution {

  private final Job job;
  private final Shape table;
  private final Set<String> key;
  private final Set<String> stored;
  private final Set<String> controls = ColumnNames.setOf(List.of());

  /** The key and the attributes so far, by folded name. */
  private final Map<String, StructField> fields = new LinkedHashMap<>();

  private final Map<String, LooseText> loose = new HashMap<>();

  private SchemaEvolution(ReadContext reading) {
    job = reading.job();
    table = reading.stored();
    key = ColumnNames.setOf(job.key());
    Stream.of(Input.Kind.values())
        .forEach(it -> controls.addAll(reading.steps(it).sql().unstored()));
    if (reading.steps(Input.Kind.CHANGES).source().changeFeed()) {
      controls.addAll(ReservedNames.OF_CHANGE_FEED);
    }
    for (StructType columns : List.of(table.key(), table.attributes())) {
      Stream.of(columns.fields()).forEach(it -> put(it.name(), Types.plain(it.dataType())));
    }
    stored = ColumnNames.setOf(fields.values().stream().map(StructField::name).toList());
  }

  static Shape shape(ReadContext reading, List<Scan> scans) {
    SchemaEvolution evolution = new SchemaEvolution(reading);
    Set<String> known = ColumnNames.setOf(evolution.stored);
    known.addAll(evolution.controls);
    scans.forEach(scan -> known.addAll(ColumnNames.setOf(scan.columns())));
    ShapeChecks.refuseTypos(reading, known);

    for (Scan scan : scans) {
      Stream.of(scan.columns().fields()).forEach(column -> evolution.take(scan, column));
    }
    scans.forEach(evolution::noteLooseText);
    Shape shape = evolution.result();
    ShapeChecks.requireStorable(reading, shape, scans);
    return shape;
  }

  private void take(Scan scan, StructField column) {
    String name = column.name();
    boolean isNew = !key.contains(name) && !stored.contains(name);
    if (isIgnored(name) || (isNew && !admits(scan, name))) {
      return;
    }
    boolean declared = job.types().containsKey(name);
    boolean inferred = !declared && scan.origin() == Scan.Origin.JSON;
    DataType type = Types.declared(job, name, column.dataType());
    DataType ifNew = inferred ? Types.roomy(type) : type;
    StructField had = fields.get(ColumnNames.fold(name));
    if (had == null || had.dataType().equals(NullType)) {
      put(name, ifNew);
      return;
    }
    DataType held = withNewFields(scan, had, ifNew);
    if (inferred) {
      // One stray fraction must not change the type of a key.
      put(had.name(), key.contains(name) ? held : Types.widenFractions(held, type));
      return;
    }
    DataType wide = Types.widen(held, type);
    if (declared && !Types.fitsByName(type, wide)) {
      throw new RefusedException(
          "types makes %s %s, but the table stores it as %s, and a stored type can only widen. Correct types, or load it as a new column with rename."
              .formatted(name, type.simpleString(), had.dataType().simpleString()));
    }
    if (scan.origin().isText() && held.equals(FloatType) && wide.equals(DoubleType)) {
      throw new RefusedException(
          "%s is stored as float. Widened to double, its values would all differ from the text and seem changed. Load it as a new column with rename."
              .formatted(name));
    }
    put(had.name(), wide);
  }

  private boolean admits(Scan scan, String name) {
    if (controls.contains(name) && !job.columns().containsKey(name)) {
      return false;
    }
    if (!table.provisional() && job.newColumns() == Job.NewColumns.REFUSE) {
      throw new RefusedException(
          "%s has a new column, %s, and new_columns is refuse. Set new_columns to add, or give the column the role ignore."
              .formatted(scan.name(), name));
    }
    return table.provisional() || job.newColumns() == Job.NewColumns.ADD;
  }

  /** A field that a stored struct lacks follows {@code new_columns}, as a column does. */
  private DataType withNewFields(Scan scan, StructField had, DataType type) {
    if (table.provisional() || !stored.contains(had.name())) {
      return Types.withFieldsOf(had.dataType(), type);
    }
    List<FieldPath> added =
        FieldPath.in(had.name(), type).stream()
            .filter(it -> it.isLackedBy(had.dataType()))
            .toList();
    if (added.isEmpty() || job.newColumns() == Job.NewColumns.IGNORE) {
      return had.dataType();
    }
    if (key.contains(had.name())) {
      throw new RefusedException(
          "%s has a new field in the key, %s, which would make every member another. List the stored fields in types."
              .formatted(scan.name(), added.get(0)));
    }
    if (job.newColumns() == Job.NewColumns.REFUSE) {
      throw new RefusedException(
          "%s has a new field, %s, and new_columns is refuse. Set new_columns to add, or list the stored fields in types."
              .formatted(scan.name(), added.get(0)));
    }
    // A field that is null throughout can wait until a value tells its type.
    return Types.withFieldsOf(had.dataType(), Types.withoutVoidFields(type));
  }

  /** Notes the text columns that a scan fills from CHAR or from numbers. */
  private void noteLooseText(Scan scan) {
    for (StructField given : scan.columns().fields()) {
      StructField column = fields.get(ColumnNames.fold(given.name()));
      if (column != null && !isIgnored(column.name()) && isLoose(scan, given, column)) {
        DataType source = scan.origin().isText() ? StringType : CharColumns.trueType(given);
        loose.merge(column.name(), new LooseText(source, scan.extracts()), SchemaEvolution::both);
      }
    }
  }

  private boolean isLoose(Scan scan, StructField given, StructField column) {
    if (scan.origin().isText()) { // JSON's numbers are text by now.
      return scan.origin() == Scan.Origin.JSON
          && key.contains(column.name())
          && column.dataType().equals(StringType);
    }
    Map<List<String>, DataType> targets = NestedTypes.leaves(column.name(), column.dataType());
    return NestedTypes.leaves(column.name(), CharColumns.trueType(given)).entrySet().stream()
        .filter(leaf -> StringType.equals(targets.get(leaf.getKey())))
        .anyMatch(leaf -> LooseText.comesFrom(leaf.getValue()));
  }

  private static LooseText both(LooseText first, LooseText second) {
    if (first.source().equals(StringType) != second.source().equals(StringType)) {
      // JSON's text must not be taken for a number or for CHAR.
      return first.source().equals(StringType) ? second : first;
    }
    Set<Integer> extracts = new HashSet<>(first.extracts());
    extracts.addAll(second.extracts());
    return new LooseText(first.source(), extracts);
  }

  private Shape result() {
    List<StructField> attributes =
        fields.values().stream()
            .filter(it -> !key.contains(it.name()) && !isIgnored(it.name()))
            .toList();
    return new Shape(
        DataTypes.createStructType(job.key().stream().map(this::keyField).toList()),
        DataTypes.createStructType(attributes),
        table.provisional(),
        attributes.stream()
            .flatMap(it -> FieldPath.in(it.name(), it.dataType()).stream())
            .filter(it -> !table.has(it))
            .collect(Collectors.toSet()),
        loose);
  }

  private StructField keyField(String name) {
    StructField field = fields.get(ColumnNames.fold(name));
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
    fields.put(ColumnNames.fold(name), NestedTypes.field(name, type));
  }
}
