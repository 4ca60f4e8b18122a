package dev.varve.internal.table;

import static dev.varve.internal.text.ColumnNames.column;

import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** A few rows of a change set as text, for a dry run. */
public final class DryRunSamples {

  private static final int MOST = 10;

  private DryRunSamples() {}

  /** Takes the result of {@link DimensionWriter#encode}. */
  public static List<Map<String, @Nullable String>> of(Dataset<Row> encoded) {
    String[] names = encoded.drop(Layout.HASH, Layout.LOAD_ID, Layout.TRUE_START).columns();
    Column[] texts =
        Arrays.stream(names).map(it -> column(it).cast("string").as(it)).toArray(Column[]::new);
    List<Map<String, @Nullable String>> samples = new ArrayList<>();
    for (Row row : encoded.select(texts).takeAsList(MOST)) {
      Map<String, @Nullable String> sample = new LinkedHashMap<>();
      sample.put(ChangeSet.ACTION, row.getAs(names[0]));
      for (int i = 1; i < names.length; i++) {
        String name = names[i].equals(ChangeSet.ACTION) ? ColumnNames.quote(names[i]) : names[i];
        sample.put(name, row.getAs(names[i]));
      }
      samples.add(sample);
    }
    return samples;
  }
}
