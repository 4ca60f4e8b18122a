package dev.varve.job;

import dev.varve.model.InvalidJobException;
import java.util.Locale;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The type that a job gives to one column.
 *
 * @param format how text spells a date or time, such as {@code dd/MM/yyyy}
 * @param locale the language of month names, and the decimal and grouping marks of numbers
 * @param shared whether it is for all jobs of a folder, so that this one need not have the column
 */
public record ColumnType(
    DataType type, @Nullable String format, @Nullable Locale locale, boolean shared) {

  static final String NO_COLLATION =
      "has a collation, but Varve compares and stores text exactly. Write string; to disregard"
          + " letter case, give the column upper or lower in select.";

  public ColumnType {
    if (isCollated(type)) {
      throw new InvalidJobException("The type " + type.simpleString() + " " + NO_COLLATION);
    }
  }

  /** Spark 3.5 has no collations, and so no method that asks for one. */
  static boolean isCollated(DataType type) {
    return type.existsRecursively(
        it -> it.typeName().contains(" collate ") && !it.equals(DataTypes.StringType));
  }
}
