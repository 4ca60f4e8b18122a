package dev.varve.internal.audit;

import static dev.varve.internal.table.LayoutCodec.TIMES;
import static org.apache.spark.sql.types.DataTypes.BooleanType;

import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Refuses a table whose columns the job's layout cannot describe. */
public final class RequiredColumns {

  private RequiredColumns() {}

  public static void check(Job job, StructType schema) {
    Layout layout = job.layout();
    List<String> missing =
        Stream.concat(job.key().stream(), layout.requiredColumns().stream())
            .filter(name -> !name.equals(layout.surrogateKey()))
            .filter(name -> ColumnNames.find(schema, name).isEmpty())
            .toList();
    if (!missing.isEmpty()) {
      throw new RefusedException(
          """
          %s has no column %s. Give the table's own names in `key` and `layout`, and \
          `current_flag: null` if it has no flag. Its columns are: %s."""
              .formatted(
                  job.target().name(),
                  String.join(" or ", missing),
                  String.join(", ", schema.fieldNames())));
    }
    requireType(job, schema, layout.validFrom(), TIMES, "dates or timestamps");
    requireType(job, schema, layout.validTo(), TIMES, "dates or timestamps");
    requireType(job, schema, Layout.INFERRED, Set.of(BooleanType), "true or false");
    if (job.deletes() == Job.Deletes.MARK) {
      requireType(job, schema, Layout.DELETED, Set.of(BooleanType), "true or false");
    }
  }

  private static void requireType(
      Job job, StructType schema, String name, Set<DataType> types, String what) {
    Optional<DataType> type = ColumnNames.find(schema, name).map(StructField::dataType);
    if (type.isPresent() && !types.contains(type.get())) {
      throw new RefusedException(
          "The column %s of %s is %s, but must hold %s. Convert or rename it first."
              .formatted(name, job.target().name(), type.get().simpleString(), what));
    }
  }
}
