package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.UnknownRow;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.UnknownMember;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/** Reads the values that a job gives its unknown member, as cells of a table of this shape. */
public record UnknownCells(Job job, Shape shape) {

  /** Refuses a value of the job's own that its column's entry in {@code types} cannot hold. */
  public static void checkDeclared(Job job) {
    UnknownMember unknown = job.unknown();
    if (unknown == null) {
      return;
    }
    for (UnknownMember.Value value : unknown.values()) {
      if (!value.shared() && job.types().containsKey(value.column())) {
        DataType type = Types.declared(job, value.column(), StringType);
        if (conversion(job, value.column(), type).whyNot(value.text()).isPresent()) {
          throw new InvalidJobException(
              job.name() + ": " + unfit(value.column(), value.text(), type));
        }
      }
    }
  }

  /** Only the job can tell another tool's row for "unknown" from a member with that key. */
  public void refuseMember(Dataset<Row> stored, UnknownRow wanted) {
    for (StructField field : shape.key().fields()) {
      Column value = col(VersionColumns.KEY).getField(field.name());
      String text = wanted.values().get(ColumnNames.fold(field.name()));
      Column named = text == null ? lit(null) : converted(field.name(), text);
      Dataset<Row> other = stored.where(value.isNotNull().and(not(value.eqNullSafe(named))));
      for (Row row : other.select(value.cast(StringType)).takeAsList(1)) {
        throw new RefusedException(
            "%s has a row with the surrogate key %d already, whose %s is %s. If it stands for unknown, say so with unknown_member.values: {%3$s: %4$s}. If it is a member, choose another unknown_member.key."
                .formatted(job.target().name(), wanted.key(), field.name(), row.getString(0)));
      }
    }
  }

  /** One of the values, in its column's type. */
  public Column converted(String name, String text) {
    StructField field =
        ColumnNames.find(shape.key(), name)
            .or(() -> ColumnNames.find(shape.attributes(), name))
            .orElseThrow(() -> noColumn(name));
    Conversion conversion = conversion(job, name, field.dataType());
    if (conversion.whyNot(text).isPresent()) {
      throw new RefusedException(unfit(field.name(), text, field.dataType()));
    }
    return conversion.of(lit(text), field.dataType());
  }

  private static Conversion conversion(Job job, String name, DataType type) {
    return new ConversionRules("unknown_member", false, name, null, job.timezone())
        .between(StringType, type);
  }

  private static String unfit(String name, String text, DataType type) {
    return "unknown_member.values gives %s the value \"%s\", which its type %s cannot hold. Give it another%s, or leave it out for null."
        .formatted(
            name,
            text,
            type.simpleString(),
            Types.isTime(type) ? " in ISO form, such as 1900-01-01" : "");
  }

  private RefusedException noColumn(String name) {
    Set<String> known = ColumnNames.setOf(shape.key());
    known.addAll(ColumnNames.setOf(shape.attributes()));
    return new RefusedException(
        "unknown_member.values names %s, but neither the source nor the table has such a key column or attribute.%s"
            .formatted(name, ColumnNames.nearest(name, known)));
  }
}
