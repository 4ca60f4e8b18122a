package dev.varve.internal.adopt;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.countDistinct;
import static org.apache.spark.sql.functions.lower;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.source.shape.Types;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.ReservedNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.job.Role;
import dev.varve.model.RefusedException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What in a table's columns and settings would make its loads fail, or cost it its keys. */
record AdoptionCheck(DeltaStore table, Dimension dimension) {

  /** dbt computes these, so no source has them. */
  private static final List<String> DBT_COLUMNS =
      List.of("dbt_scd_id", "dbt_updated_at", "dbt_is_deleted");

  void refuse() {
    List<String> found =
        Stream.of(
                appendOnly(),
                surrogateKey(),
                ownColumns(),
                takenNames(),
                dbtColumns(),
                dbtDeletes(),
                notNull())
            .flatMap(Optional::stream)
            .toList();
    if (!found.isEmpty()) {
      throw new RefusedException(
          table.name() + " cannot be adopted yet:\n  " + String.join("\n  ", found));
    }
  }

  private Optional<String> appendOnly() {
    return problemIf(
        table.isAppendOnly(),
        "It has delta.appendOnly = true, so no version could be closed. Turn that off.");
  }

  private Optional<String> surrogateKey() {
    String name = job().layout().surrogateKey();
    Optional<StructField> key = ColumnNames.find(schema(), name);
    if (key.isEmpty()) {
      return overlookedKey();
    }

    return problemIf(
        !isInteger(key.get()),
        """
        The surrogate key %s is %s, not an integer. Give `layout.surrogate_key` a new name, and \
        that column is added."""
            .formatted(name, key.get().dataType().simpleString()));
  }

  /** A key added beside the one that facts hold would leave that one null in new versions. */
  private Optional<String> overlookedKey() {
    return Arrays.stream(schema().fields())
        .filter(AdoptionCheck::isInteger)
        .map(StructField::name)
        .filter(name -> name.matches("(?i).*(key|sk|id)") && !job().columns().containsKey(name))
        .filter(name -> !dimension.keyAndLayout().contains(name))
        .filter(this::isUnique)
        .findFirst()
        .map(
            name ->
                """
                It has no column %s, but %s looks like a surrogate key. If it is, set \
                `layout: {surrogate_key: %2$s}`. If not, give it a role, as in `columns: {%2$s: 2}`."""
                    .formatted(job().layout().surrogateKey(), name));
  }

  /** A row that was written twice does not count against it. */
  private boolean isUnique(String name) {
    Column version =
        struct(ArrayUtils.addAll(dimension.keyColumns(), dimension.codec().start(), column(name)));
    return dimension
        .rows()
        .agg(countDistinct(column(name)).equalTo(countDistinct(version)))
        .as(Encoders.BOOLEAN())
        .first();
  }

  /** A table that Varve once kept has these two, as BIGINT. Any others are someone's data. */
  private Optional<String> ownColumns() {
    boolean varves =
        Stream.of(Layout.HASH, Layout.LOAD_ID)
            .allMatch(
                name ->
                    ColumnNames.find(schema(), name)
                        .filter(it -> it.dataType().equals(LongType))
                        .isPresent());
    List<String> taken =
        Stream.of(Layout.HASH, Layout.LOAD_ID, Layout.TRUE_START).filter(dimension::has).toList();
    return problemIf(
        !varves && !taken.isEmpty(),
        "Varve needs the name of %s for a column of its own. Rename or drop it."
            .formatted(String.join(" and ", taken)));
  }

  private Optional<String> takenNames() {
    List<String> names = ReservedNames.taken(List.of(schema().fieldNames()), table.properties());
    return problemIf(
        !names.isEmpty(),
        "Delta needs the name of %s for a column of its own in every MERGE. Rename or drop it."
            .formatted(String.join(" and ", names)));
  }

  private Optional<String> dbtColumns() {
    List<String> lines =
        DBT_COLUMNS.stream()
            .filter(name -> dimension.has(name) && !job().columns().containsKey(name))
            .filter(name -> job().layout().columns().stream().noneMatch(name::equalsIgnoreCase))
            .map(name -> name + ": ignore")
            .toList();
    return problemIf(
        !lines.isEmpty(),
        """
        No source has dbt's own columns. Put `columns: {%s}` in the job, which keeps their stored \
        values and leaves them null in new versions."""
            .formatted(String.join(", ", lines)));
  }

  private Optional<String> dbtDeletes() {
    boolean marked = job().deletes() == Job.Deletes.MARK && dimension.has(Layout.DELETED);
    return problemIf(
        dimension.has("dbt_is_deleted") && (!marked || hasUnmarkedDeletes()),
        """
        Its deleted members would read as present. Add a BOOLEAN column %s that is true wherever \
        dbt_is_deleted is, and put `deletes: mark` in the job."""
            .formatted(Layout.DELETED));
  }

  /** dbt writes the text True, and knows nothing of a column that was added by hand. */
  private boolean hasUnmarkedDeletes() {
    Column deleted = lower(column("dbt_is_deleted").cast(StringType)).isin("true", "1");
    return !dimension.rows().where(deleted.and(not(dimension.codec().deleted()))).isEmpty();
  }

  private Optional<String> notNull() {
    List<String> names =
        Arrays.stream(schema().fields())
            .filter(field -> !field.nullable() && job().role(field.name()) == Role.IGNORE)
            .map(StructField::name)
            .toList();
    return problemIf(
        !names.isEmpty(),
        "New versions would have null in %s. Drop the NOT NULL constraint."
            .formatted(String.join(" and ", names)));
  }

  private static boolean isInteger(StructField field) {
    return Types.isInteger(field.dataType())
        || (field.dataType() instanceof DecimalType decimal && decimal.scale() == 0);
  }

  private static Optional<String> problemIf(boolean found, String problem) {
    return found ? Optional.of(problem) : Optional.empty();
  }

  private Job job() {
    return dimension.job();
  }

  private StructType schema() {
    return dimension.rows().schema();
  }
}
