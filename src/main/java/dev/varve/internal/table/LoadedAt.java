package dev.varve.internal.table;

import static dev.varve.internal.text.ColumnNames.column;
import static dev.varve.internal.text.ColumnNames.quote;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.DateType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.RefusedException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;

/** The column of {@code layout.loaded_at}, by which others find the rows that have changed. */
public final class LoadedAt {
  private static final Duration STEP = Duration.of(1, ChronoUnit.MICROS);

  /** A stored time that lies further ahead is no clock's error, and is not waited for. */
  private static final Duration MOST_SKEW = Duration.ofDays(1);

  private static final Map<String, String> EXACT_TIMES =
      Map.of(
          "timestampFormat", "yyyy-MM-dd HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd HH:mm:ss.SSSSSS");

  private LoadedAt() {}

  /** Refuses a column that is there already, and holds something else. */
  static void requireTimes(Job job, StructType schema) {
    for (StructField field : find(job, schema).stream().toList()) {
      if (!LayoutCodec.TIMES.contains(field.dataType())) {
        throw new RefusedException(
            "The column %s of %s is %s, but must hold dates or timestamps. Give `layout.loaded_at` a new name, and that column is added."
                .formatted(field.name(), job.target().name(), field.dataType().simpleString()));
      }
    }
  }

  private static Optional<StructField> find(Job job, StructType schema) {
    return Optional.ofNullable(job.layout().loadedAt()).flatMap(it -> ColumnNames.find(schema, it));
  }

  /**
   * The column's name and its value for the next commit, if the job has one. That is now, unless a
   * row has a later time, as from another machine's clock or from before the clocks went back: a
   * reader that has seen that row must still find the new ones after it.
   */
  static Map<String, Column> next(Job job, Optional<Dataset<Row>> table) {
    String name = job.layout().loadedAt();
    if (name == null) {
      return Map.of();
    }
    Instant time = Instant.now();
    Optional<DataType> stored =
        table.flatMap(it -> find(job, it.schema())).map(it -> it.dataType());
    DataType type = stored.orElse(TimestampType);
    Column now = lit(time).cast(type);
    if (stored.isEmpty() || type.equals(DateType)) {
      return Map.of(name, now);
    }
    Column ahead = column(name).between(now, lit(time.plus(MOST_SKEW)).cast(type));
    Object latest = table.orElseThrow().where(ahead).agg(max(column(name))).first().get(0);
    return Map.of(name, latest == null ? now : lit(latest).plus(lit(STEP)));
  }

  /** The same for a change in place, which cannot add the column. */
  public static Map<String, Column> next(Dimension dimension) {
    return find(dimension.job(), dimension.rows().schema())
        .map(any -> next(dimension.job(), Optional.of(dimension.rows())))
        .orElse(Map.of());
  }

  /**
   * Its value in the update of a MERGE from {@code source} into {@code target}. A row that only
   * gets its hash, as after an adoption, has not changed for any reader and keeps its time.
   */
  static Column onUpdate(String name, StructType written) {
    Set<String> unseen = ColumnNames.setOf(List.of(name, Layout.HASH, Layout.LOAD_ID));
    List<StructField> shown =
        Arrays.stream(written.fields()).filter(it -> !unseen.contains(it.name())).toList();
    return when(text("target", shown).equalTo(text("source", shown)), of("target", name))
        .otherwise(of("source", name));
  }

  /** As JSON, since Spark compares no maps or variants, and text only by its collation. */
  private static Column text(String side, List<StructField> fields) {
    Column[] cells = new Column[fields.size()];
    for (int i = 0; i < cells.length; i++) {
      DataType type = fields.get(i).dataType();
      Column cell = of(side, fields.get(i).name());
      // An adopted table may have the layout's columns in other types.
      cells[i] = (FieldPath.steps(type).isEmpty() ? cell.cast(type) : cell).as("c" + i);
    }
    return to_json(struct(cells), EXACT_TIMES);
  }

  private static Column of(String side, String name) {
    return col(side + "." + quote(name));
  }
}
