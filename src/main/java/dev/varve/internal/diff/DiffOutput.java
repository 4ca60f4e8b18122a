package dev.varve.internal.diff;

import static dev.varve.internal.diff.DiffPass.AFTER;
import static dev.varve.internal.diff.DiffPass.BEFORE;
import static dev.varve.internal.diff.DiffPass.COLUMN;
import static dev.varve.internal.diff.DiffPass.KIND;
import static dev.varve.internal.diff.DiffTable.END;
import static dev.varve.internal.diff.DiffTable.KEY;
import static dev.varve.internal.diff.DiffTable.START;
import static org.apache.spark.sql.functions.base64;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.count_distinct;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.date_format;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.schema.FieldPath;
import dev.varve.model.DiffReport;
import dev.varve.model.DiffReport.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * Counts and spells what a {@link DiffPass} has found.
 *
 * @param from gives a difference's {@code diff_from}, as {@code to} gives its {@code diff_to}
 */
record DiffOutput(Dataset<Row> found, ColumnPairs columns, Column from, Column to) {
  /** By default JSON would cut times off at milliseconds, and leave out nulls. */
  private static final Map<String, String> JSON =
      Map.of(
          "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
          "ignoreNullFields", "false");

  DiffReport report(List<String> notes) {
    long alike = 0;
    long differing = 0;
    Map<Kind, Long> byKind = new EnumMap<>(Kind.class);
    Map<String, Long> byColumn = new LinkedHashMap<>();
    for (Row group : counts()) {
      String kind = group.getAs(KIND);
      String column = group.getAs(COLUMN);
      long members = group.<Long>getAs("differing");
      if (column != null) {
        byColumn.put(column, members);
      } else if (kind != null) {
        byKind.put(Kind.valueOf(kind.toUpperCase(Locale.ROOT)), members);
      } else { // the total, or the members without a difference, which it includes
        alike = group.<Long>getAs("alike");
        differing = Math.max(differing, members);
      }
    }
    return new DiffReport(
        alike + differing,
        differing,
        Collections.unmodifiableMap(byKind),
        Collections.unmodifiableMap(byColumn),
        columns.unmatched(),
        List.copyOf(notes),
        differences());
  }

  /** A few rows for each kind and column. */
  private List<Row> counts() {
    return found
        .rollup(KIND, COLUMN)
        .agg(count_distinct(col(KEY)).as("differing"), count_if(col(KEY).isNull()).as("alike"))
        .orderBy(col("differing").desc(), col(COLUMN))
        .collectAsList();
  }

  private Dataset<Row> differences() {
    List<Column> shown = new ArrayList<>();
    for (String name : columns.key().fieldNames()) {
      shown.add(col(KEY).getField(name).as(name));
    }
    Collections.addAll(
        shown,
        col(KIND).as("diff_kind"),
        from.as("diff_from"),
        to.as("diff_to"),
        col(COLUMN).as("diff_column"),
        text(col(BEFORE)).as("diff_old"),
        text(col(AFTER)).as("diff_new"));
    return found
        .where(col(KIND).isNotNull())
        .orderBy(KEY, START, COLUMN, END)
        .select(shown.toArray(Column[]::new));
  }

  private Column text(Column values) {
    Column text = when(col(COLUMN).isNull(), to_json(values, JSON));
    for (StructField field : columns.values().fields()) {
      Column value = values.getField(field.name());
      text = text.when(col(COLUMN).equalTo(field.name()), text(value, field.dataType()));
    }
    return text;
  }

  private static Column text(Column value, DataType type) {
    if (!FieldPath.steps(type).isEmpty()) {
      return to_json(value, JSON);
    }
    if (type.equals(TimestampType)) {
      return concat(value.cast(StringType), date_format(value, "XXX"));
    }
    // Spark breaks long Base64 into lines.
    return type.equals(BinaryType)
        ? regexp_replace(base64(value), "\\s", "")
        : value.cast(StringType);
  }
}
