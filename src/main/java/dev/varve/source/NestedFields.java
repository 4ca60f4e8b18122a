package dev.varve.source;

import dev.varve.job.ColumnType;
import dev.varve.job.Job;
import dev.varve.job.Names;
import dev.varve.model.Extract;
import dev.varve.model.Field;
import dev.varve.model.RefusedException;
import dev.varve.model.Shape;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** The fields within the attributes that one {@link Extract} is without. */
record NestedFields(Set<Field> absent, Set<Field> lacked) {

  static NestedFields of(Reading reading, Shape shape, List<Part> parts) {
    NestedFields found = new NestedFields(new HashSet<>(), new HashSet<>());
    for (Field field : shape.fields()) {
      List<Part> without = parts.stream().filter(it -> lacks(reading.job(), it, field)).toList();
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
    for (Field field : shape.newFields()) {
      if (extracts.stream().anyMatch(it -> it.omits(field))
          && extracts.stream().noneMatch(it -> it.has(field))) {
        throw new RefusedException(
            "types names %s, but neither the source nor the table has such a field."
                .formatted(field));
      }
    }
  }

  /** Once a column has its declared type, nothing shows any more which fields it came without. */
  static void requireDeclared(Job job, Part part, String column) {
    ColumnType declared = job.types().get(column);
    for (Field field : declared == null ? List.<Field>of() : Field.in(column, declared.type())) {
      if (lacks(job, part, field)) {
        throw new RefusedException(
            "%s has no field %s, which types names. Correct types, or rebuild the column with named_struct in select."
                .formatted(part.name(), field));
      }
    }
  }

  private static boolean lacks(Job job, Part part, Field field) {
    ColumnType declared = job.types().get(field.column());
    return (declared != null && field.isLackedBy(declared.type()))
        || (part.origin() != Part.Origin.JSON && field.isLackedBy(type(part, field)));
  }

  private static boolean offers(Reading reading, Part part, Field field) {
    ColumnType declared = reading.job().types().get(field.column());
    if (declared == null) {
      return field.isIn(type(part, field));
    }
    // What types names from the start is null in JSON until a record has it.
    boolean fromStart =
        part.origin() == Part.Origin.JSON
            && (reading.stored().provisional() || !reading.stored().has(Field.of(field.column())));
    return field.isIn(declared.type()) && (fromStart || field.isIn(type(part, field)));
  }

  private static DataType type(Part part, Field field) {
    return Names.find(part.columns(), field.column())
        .map(StructField::dataType)
        .orElse(DataTypes.NullType);
  }
}
