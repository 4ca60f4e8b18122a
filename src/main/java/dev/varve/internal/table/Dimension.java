package dev.varve.internal.table;

import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.schema.UnknownRow;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Role;
import dev.varve.job.UnknownMember;
import dev.varve.model.RefusedException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A dimension's table at one version, as its job describes it. */
public record Dimension(Job job, long version, Dataset<Row> rows) {

  public static Dimension at(DeltaStore table, Job job, long version) {
    return new Dimension(job, version, table.read(version));
  }

  public boolean has(String column) {
    return ColumnNames.find(rows.schema(), column).isPresent();
  }

  public Column[] keyColumns() {
    return job.key().stream().map(ColumnNames::column).toArray(Column[]::new);
  }

  /** The names that belong to the key and the layout, in a new set that ignores letter case. */
  public Set<String> keyAndLayout() {
    Set<String> names = ColumnNames.setOf(job.key());
    names.addAll(job.reservedColumns());
    return names;
  }

  public LayoutCodec codec() {
    return new LayoutCodec(job, rows.schema());
  }

  /**
   * The key and attributes that the table has.
   *
   * @param companions columns that earlier jobs kept for roles 3 and 6, which are no attributes
   */
  public Shape shape(Collection<String> companions) {
    job.layout().requiredColumns().forEach(this::field);
    LoadedAt.requireTimes(job, rows.schema());
    StructType key = new StructType();
    for (String name : job.key()) {
      key = key.add(plain(field(name)));
    }

    return new Shape(key, attributes(companions));
  }

  /** The attributes alone, which a table has even if it lacks columns of the layout. */
  public StructType attributes(Collection<String> companions) {
    StructType schema = rows.schema();
    Set<String> others = keyAndLayout();
    others.addAll(companions);
    for (String name : schema.fieldNames()) {
      if (!others.contains(name)) {
        job.companion(name).ifPresent(others::add);
      }
    }
    StructType attributes = new StructType();
    for (StructField field : schema.fields()) {
      if (!others.contains(field.name()) && job.role(field.name()) != Role.IGNORE) {
        attributes = attributes.add(plain(field));
      }
    }
    return attributes;
  }

  /** The rows as {@link VersionColumns} of the given shape, which may be wider than the table's. */
  public Dataset<Row> versions(Shape shape) {
    return codec().decode(rows, shape);
  }

  /** The same for the row, if there is one, that has the key of the job's unknown member. */
  public Dataset<Row> unknownMember(Shape shape) {
    return codec().decodeAll(rows.where(codec().hasUnknownKey()), shape);
  }

  /** Whether a stored column has role 6, but no column yet for its current value. */
  public boolean lacksCurrentColumn(Shape shape) {
    return Arrays.stream(shape.attributes().fieldNames())
        .filter(name -> has(name) && job.role(name) == Role.HYBRID)
        .flatMap(name -> job.companion(name).stream())
        .anyMatch(companion -> !has(companion));
  }

  /** Counts the table afresh. The highest key is at least the one that is known to be issued. */
  public TableTotals survey(long issued) {
    return survey(issued, Optional.empty());
  }

  /**
   * The same where the ledger may know of an unknown member. If it does not, a row with the key -1
   * is one, unless the job has a key or values for it that a load is yet to check and write.
   */
  public TableTotals survey(long issued, Optional<UnknownRow> known) {
    UnknownRow unknown = known.orElse(UnknownRow.PLAIN);
    boolean counts =
        known.isPresent() || job.unknown() == null || UnknownMember.DEFAULT.equals(job.unknown());
    LayoutCodec codec = codec();
    Column current =
        new Validity(codec.start(), codec.end())
            .isCurrent(codec.deleted(), codec.inferred())
            .and(codec.isMember())
            .and(not(codec.reserved()));
    Row found =
        rows.agg(
                greatest(max(codec.id()), lit(issued)).as("highest"),
                count("*").as("rows"),
                count_if(current).as("current"),
                coalesce(bool_or(codec.id().equalTo(unknown.key())), lit(false)).as("unknown"))
            .first();
    TableTotals totals =
        new TableTotals(
            found.getAs("highest"), found.getAs("rows"), found.getAs("current"), false, false);
    return counts && found.<Boolean>getAs("unknown") ? totals.with(unknown, false) : totals;
  }

  private StructField field(String name) {
    return ColumnNames.find(rows.schema(), name)
        .orElseThrow(
            () ->
                new RefusedException(
                    "The table %s has no column %s, which the job's `key` or `layout` names. Its columns are: %s."
                        .formatted(job.target().name(), name, String.join(", ", rows.columns()))));
  }

  private static StructField plain(StructField field) {
    return DataTypes.createStructField(field.name(), field.dataType().asNullable(), true);
  }
}
