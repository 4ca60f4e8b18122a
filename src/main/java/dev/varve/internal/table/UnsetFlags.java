package dev.varve.internal.table;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import io.delta.tables.DeltaMergeBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructType;

/**
 * The flags that are null in some of a table's rows, because the column came after them. A query
 * for {@code NOT is_inferred} would lose those rows, so every write makes them false.
 */
public record UnsetFlags(List<String> names) {

  /** Finds them among the columns that are to be written, of which the table may lack some. */
  public static UnsetFlags of(Dimension dimension, StructType written) {
    List<String> flags =
        dimension.job().deletes() == Job.Deletes.MARK
            ? List.of(Layout.INFERRED, Layout.DELETED)
            : List.of(Layout.INFERRED);
    List<String> names =
        flags.stream().filter(it -> ColumnNames.find(written, it).isPresent()).toList();
    boolean unset =
        !names.isEmpty()
            && (!names.stream().allMatch(dimension::has)
                || !dimension.rows().where(anyNull(names, ColumnNames::column)).isEmpty());
    return new UnsetFlags(unset ? names : List.of());
  }

  public boolean any() {
    return !names.isEmpty();
  }

  /** Lets a MERGE into the alias {@code target} set them in the rows that it leaves otherwise. */
  DeltaMergeBuilder addTo(DeltaMergeBuilder merge) {
    Function<String, Column> stored = name -> col("target." + name);
    Map<String, Column> values = new LinkedHashMap<>();
    names.forEach(name -> values.put(name, coalesce(stored.apply(name), lit(false))));
    return any() ? merge.whenNotMatchedBySource(anyNull(names, stored)).update(values) : merge;
  }

  private static Column anyNull(List<String> names, Function<String, Column> column) {
    return names.stream().map(column).map(Column::isNull).reduce(Column::or).orElseThrow();
  }
}
