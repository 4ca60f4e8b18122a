package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.ColumnType;
import dev.varve.job.Job;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one part in other types. A cast that cannot lose anything is Spark's and costs
 * nothing; any other goes through a {@link Conversion} and may leave a fault.
 */
final class Casts {

  /**
   * A column in its new type.
   *
   * @param fault says why the value is null where the source's is not; null if that cannot happen
   */
  record Cast(Column value, DataType type, @Nullable Column fault) {}

  private final Job job;
  private final Scan part;

  /** Conversions get a column of their own, so that each runs once however often it is used. */
  private final Map<String, Column> converted = new LinkedHashMap<>();

  Casts(Job job, Scan part) {
    this.job = job;
    this.part = part;
  }

  /** The part with the named columns in the types that the job declares. */
  static Scan declared(Job job, Scan part, Set<String> names) {
    if (names.isEmpty()) {
      return part;
    }
    Casts casts = new Casts(job, part);
    List<Column> faults = new ArrayList<>(List.of(col(Scan.FAULT)));
    List<Column> columns = new ArrayList<>();
    Set<String> key = ColumnNames.setOf(job.key());
    Column keyLost = col(Scan.KEY_LOST);
    for (String name : part.columns().fieldNames()) {
      Cast cast = names.contains(name) ? casts.declared(name) : null;
      columns.add(cast == null ? ColumnNames.column(name) : cast.value().as(name));
      if (cast != null && cast.fault() != null) {
        faults.add(cast.fault());
        keyLost = key.contains(name) ? keyLost.or(cast.fault().isNotNull()) : keyLost;
      }
    }
    Map<String, Column> notes =
        Map.of(Scan.FAULT, coalesce(faults.toArray(Column[]::new)), Scan.KEY_LOST, keyLost);
    Scan noted = part.with(casts.staged().rows().withColumns(notes)).select(columns);
    return noted.with(noted.rows().drop(casts.converted.keySet().toArray(String[]::new)));
  }

  /** A column in the type that the job declares for it, or else in its own. */
  Cast declared(String name) {
    StructField field = ColumnNames.find(part.columns(), name).orElseThrow();
    ColumnType declared = job.types().get(name);
    return cast(field, Types.plain(declared == null ? field.dataType() : declared.type()));
  }

  /** A column in type {@code to}, by way of the type that the job declares for it. */
  Cast to(String name, DataType to) {
    return cast(ColumnNames.find(part.columns(), name).orElseThrow(), to);
  }

  /** The part with the columns that the casts so far refer to. */
  Scan staged() {
    return converted.isEmpty() ? part : part.with(part.rows().withColumns(converted));
  }

  private Cast cast(StructField field, DataType to) {
    Column source = Texts.unpadded(field);
    DataType from = Types.plain(field.dataType());
    ColumnType declared = job.types().get(field.name());
    List<DataType> route =
        Arrays.asList(from, declared == null ? from : Types.plain(declared.type()), to);
    if (Types.fits(from, route.get(1)) && Types.fits(route.get(1), to)) {
      // Even to the same type, as that sheds the source's metadata, such as a VARCHAR's limit.
      return new Cast(source.cast(to), to, null);
    }
    ConversionRules conversions =
        new ConversionRules(
            part.name(), part.origin() == Scan.Origin.JSON, field.name(), declared, job.timezone());
    Conversion conversion = conversions.asFarAsPossible(route);
    conversions.refusal().ifPresent(refusal -> requireOnlyNulls(source, conversion, refusal));
    String name = Scan.NOTE + "cast" + converted.size();
    UDF1<@Nullable Object, @Nullable Object> convert = conversion::orNull;
    converted.put(name, udf(convert, to).apply(source));

    String column = field.name();
    UDF1<Object, String> explain = value -> "column " + column + ": " + conversion.whyNot(value);
    Column failed = source.isNotNull().and(col(name).isNull());
    return new Cast(col(name), to, when(failed, udf(explain, DataTypes.StringType).apply(source)));
  }

  /** A writer that has only nulls must guess their type, and so that type tells nothing. */
  private void requireOnlyNulls(Column source, Conversion conversion, RefusedException refusal) {
    UDF1<@Nullable Object, Boolean> fails = it -> it != null && conversion.orNull(it) == null;
    if (!part.rows().where(udf(fails, DataTypes.BooleanType).apply(source)).isEmpty()) {
      throw refusal;
    }
  }
}
