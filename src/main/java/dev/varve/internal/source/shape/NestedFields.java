package dev.varve.internal.source.shape;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.ColumnType;
import dev.varve.job.Job;
import dev.varve.model.RefusedException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** The fields within the attributes that one {@link Extract} is without. */
record NestedFields(Set<FieldPath> absent, Set<FieldPath> lacked) {

  static NestedFields of(ReadContext reading, Shape shape, List<Scan> parts) {
    NestedFields found = new NestedFields(new HashSet<>(), new HashSet<>());
    for (FieldPath field : shape.fields()) {
      List<Scan> without = parts.stream().filter(it -> lacks(reading.job(), it, field)).toList();
      boolean offered = parts.stream().anyMatch(it -> offers(reading, it, field));
      if (!without.isEmpty() && offered) {
        throw new RefusedException(
            "%s has no field %s, which other files of the same snapshot have. Export them together, or list the other fields in types."
                .formatted(without.get(0).name(), field));
      }
      if (!offered) {
        found.absent.add(field);
      }
      if (!without.isEmpty()) {
        found.lacked.add(field);
      }
    }
    return found;
  }

  /** A new field that no source has can only come from {@code types}. */
  static void refuseTypos(Shape shape, List<Extract> extracts) {
    for (FieldPath field : shape.newFields()) {
      if (extracts.stream().anyMatch(it -> it.omits(field))
          && extracts.stream().noneMatch(it -> it.has(field))) {
        throw new RefusedException(
            "types names %s, but neither the source nor the table has such a field."
                .formatted(field));
      }
    }
  }

  /** Once a column has its declared type, nothing shows any more which fields it came without. */
  static void requireDeclared(Job job, Scan part, String column) {
    ColumnType declared = job.types().get(column);
    for (FieldPath field :
        declared == null ? List.<FieldPath>of() : FieldPath.in(column, declared.type())) {
      if (lacks(job, part, field)) {
        throw new RefusedException(
            "%s has no field %s, which types names. Correct types, or rebuild the column with named_struct in select."
                .formatted(part.name(), field));
      }
    }
  }

  private static boolean lacks(Job job, Scan part, FieldPath field) {
    ColumnType declared = job.types().get(field.column());
    return (declared != null && field.isLackedBy(declared.type()))
        || (part.origin() != Scan.Origin.JSON && field.isLackedBy(type(part, field)));
  }

  private static boolean offers(ReadContext reading, Scan part, FieldPath field) {
    ColumnType declared = reading.job().types().get(field.column());
    if (declared == null) {
      return field.isIn(type(part, field));
    }
    // What types names from the start is null in JSON until a record has it.
    boolean fromStart =
        part.origin() == Scan.Origin.JSON
            && (reading.stored().provisional()
                || !reading.stored().has(FieldPath.of(field.column())));
    return field.isIn(declared.type()) && (fromStart || field.isIn(type(part, field)));
  }

  private static DataType type(Scan part, FieldPath field) {
    return ColumnNames.find(part.columns(), field.column())
        .map(StructField::dataType)
        .orElse(DataTypes.NullType);
  }
}
