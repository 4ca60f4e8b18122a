package dev.varve.internal.source.shape;

import static org.apache.spark.sql.types.DataTypes.NullType;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.ColumnType;
import dev.varve.job.Job;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/** Which of a shape's attributes, and of the fields within them, each {@link Extract} has. */
final class ExtractColumns {

  private ExtractColumns() {}

  static void requireContent(ReadContext reading, List<Scan> scans) {
    List<List<Input>> extracts = reading.extracts();
    for (int i = 0; i < extracts.size(); i++) {
      Input input = extracts.get(i).get(0);
      if (input.kind() != Input.Kind.CHANGES
          && scansOf(i, scans).isEmpty()
          && !PathScopes.mayBeBlank(reading.job(), input)) {
        throw new RefusedException(
            "%s is empty: it has neither rows nor columns. Export it again, or pass over its date with LoadOptions.skip."
                .formatted(input.name()));
      }
    }
  }

  static List<Extract> describe(ReadContext reading, List<Scan> scans, Shape shape) {
    List<Extract> extracts = new ArrayList<>();
    for (List<Input> inputs : reading.extracts()) {
      extracts.add(
          describe(reading, inputs, scansOf(extracts.size(), scans), shape, extracts.size()));
    }
    // A new field that no source has can only come from types.
    for (FieldPath field : shape.newFields()) {
      if (extracts.stream().anyMatch(it -> it.omits(field))
          && extracts.stream().noneMatch(it -> it.has(field))) {
        throw new RefusedException(
            "types names %s, but neither the source nor the table has such a field."
                .formatted(field));
      }
    }
    return extracts;
  }

  private static Extract describe(
      ReadContext reading, List<Input> inputs, List<Scan> scans, Shape shape, int position) {
    Set<String> lacks = new HashSet<>();
    for (String column : shape.attributes().fieldNames()) {
      List<Scan> without =
          scans.stream().filter(it -> ColumnNames.find(it.columns(), column).isEmpty()).toList();
      if (without.size() == scans.size()) {
        lacks.add(column);
      } else if (!without.isEmpty()) {
        throw uneven(without.get(0), "column " + column, "give the column the role ignore");
      }
    }
    Set<FieldPath> absent = new HashSet<>();
    Set<FieldPath> lacked = new HashSet<>();
    for (FieldPath field : shape.fields()) {
      Optional<Scan> without =
          scans.stream().filter(it -> lacks(reading.job(), it, field)).findFirst();
      if (scans.stream().noneMatch(it -> offers(reading, it, field))) {
        absent.add(field);
        without.ifPresent(it -> lacked.add(field));
      } else if (without.isPresent()) {
        throw uneven(without.get(), "field " + field, "list the other fields in types");
      }
    }
    Input first = inputs.get(0);
    String others = inputs.size() == 1 ? "" : " and " + (inputs.size() - 1) + " more";
    return new Extract(
        first.kind(),
        first.name() + others,
        first.asOf(),
        lacks,
        absent,
        lacked,
        reading.tidied().contains(position));
  }

  /** Once a column has its declared type, nothing shows any more which fields it came without. */
  static void requireDeclaredFields(Job job, Scan scan, String column) {
    for (FieldPath field : FieldPath.in(column, Types.declared(job, column, NullType))) {
      if (lacks(job, scan, field)) {
        throw new RefusedException(
            "%s has no field %s, which types names. Correct types, or rebuild the column with named_struct in select."
                .formatted(scan.name(), field));
      }
    }
  }

  private static boolean lacks(Job job, Scan scan, FieldPath field) {
    ColumnType declared = job.types().get(field.column());
    return (declared != null && field.isLackedBy(declared.type()))
        || (scan.origin() != Scan.Origin.JSON && field.isLackedBy(type(scan, field)));
  }

  private static boolean offers(ReadContext reading, Scan scan, FieldPath field) {
    ColumnType declared = reading.job().types().get(field.column());
    if (declared == null) {
      return field.isIn(type(scan, field));
    }
    // What types names from the start is null in JSON until a record has it.
    boolean fromStart =
        scan.origin() == Scan.Origin.JSON
            && (reading.stored().provisional()
                || !reading.stored().has(FieldPath.of(field.column())));
    return field.isIn(declared.type()) && (fromStart || field.isIn(type(scan, field)));
  }

  private static DataType type(Scan scan, FieldPath field) {
    return ColumnNames.find(scan.columns(), field.column())
        .map(StructField::dataType)
        .orElse(NullType);
  }

  private static List<Scan> scansOf(int extract, List<Scan> scans) {
    return scans.stream().filter(it -> it.extracts().contains(extract)).toList();
  }

  private static RefusedException uneven(Scan without, String what, String remedy) {
    return new RefusedException(
        "%s has no %s, which other files of the same snapshot have. Export them together, or %s."
            .formatted(without.name(), what, remedy));
  }
}
