package dev.varve.internal.plan.check;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.TidyText;
import dev.varve.job.Job;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a load that would take a member of an adopted table for another, or move it to another
 * scope, only because it reads {@link TidyText}.
 */
public final class UntidyKeys {

  private static final String STORED = "stored";
  private static final String READ = "read";

  private UntidyKeys() {}

  public static void refuse(Job job, SourceBatch source, StoredDimension stored) {
    Object[] tidied =
        IntStream.range(0, source.extracts().size())
            .filter(i -> source.extracts().get(i).tidied())
            .boxed()
            .toArray();
    List<StructField> fields = new ArrayList<>(List.of(source.shape().key().fields()));
    job.scope()
        .forEach(it -> ColumnNames.find(source.shape().attributes(), it).ifPresent(fields::add));
    if (!stored.adopted()
        || tidied.length == 0
        || fields.stream().noneMatch(it -> it.dataType().equals(StringType))) {
      return;
    }
    Column asIs = identity(source, fields, false);
    Column tidy = identity(source, fields, true);
    Dataset<Row> versions = stored.versions().orElseThrow();
    Dataset<Row> untidy =
        versions
            .where(col(VersionColumns.END).equalTo(VersionColumns.OPEN))
            .where(not(asIs.equalTo(tidy)))
            .select(asIs.as(STORED), tidy.as(READ));
    if (untidy.isEmpty()) {
      return;
    }
    Dataset<Row> read = source.rows().where(col(SourceBatch.EXTRACT).isin(tidied));
    for (Row found :
        untidy
            .join(read.select(asIs.as(READ)), READ, "left_semi")
            .join(versions.select(asIs.as(READ)), READ, "left_anti")
            .select(to_json(col(STORED)), to_json(col(READ)))
            .takeAsList(1)) {
      throw new RefusedException(
          "The adopted table has %s, which is read from a delimited file as %s, and would so become another member or change its scope. To read cells as they are written, set `exact: true` in the source's options. %s."
              .formatted(found.getString(0), found.getString(1), LoadChecks.FORCE));
    }
  }

  /** The key and the scope of an observation or a version. */
  private static Column identity(SourceBatch source, List<StructField> fields, boolean tidied) {
    UDF1<@Nullable String, @Nullable String> tidy = TidyText::of;
    List<Column> parts = new ArrayList<>();
    for (StructField field : fields) {
      boolean inKey = parts.size() < source.shape().key().length();
      Column value = col(inKey ? SourceBatch.KEY : SourceBatch.VALUES).getField(field.name());
      boolean changes = tidied && field.dataType().equals(StringType);
      parts.add((changes ? udf(tidy, StringType).apply(value) : value).as(field.name()));
    }
    return struct(parts.toArray(Column[]::new));
  }
}
