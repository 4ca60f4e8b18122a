package dev.varve.job;

import java.util.Locale;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The type that a job gives to one column.
 *
 * @param format how text spells a date or time, such as {@code dd/MM/yyyy}
 * @param locale the language of month names, and the decimal and grouping marks of numbers
 */
public record ColumnType(DataType type, @Nullable String format, @Nullable Locale locale) {}
