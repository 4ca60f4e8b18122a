package dev.varve.internal.source.columnar;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.types.DataTypes.NullType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.source.shape.NestedTypes;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.source.shape.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * How a Parquet file is read. Files with equal layouts can share a scan.
 *
 * @param guessed the leaves of nulls whose type the table or another file contradicts. A writer
 *     that has only nulls must guess, and its guess may neither widen nor decide a stored type.
 */
record ParquetLayout(
    StructType schema,
    Map<List<String>, LogicalTypeAnnotation> foreign,
    Set<List<String>> guessed) {

  /** The layout of each of the files of one read. */
  static List<ParquetLayout> of(
      ReadContext reading, SourceTransforms steps, List<ParquetFooter> footers) {
    Map<List<String>, DataType> known = new HashMap<>();
    for (StructType stored : List.of(reading.stored().key(), reading.stored().attributes())) {
      for (StructField field : stored.fields()) {
        known.putAll(NestedTypes.leaves(steps.inSource(field.name()), field.dataType()));
      }
    }
    for (ParquetFooter footer : footers) {
      Map<List<String>, DataType> leaves = new HashMap<>(NestedTypes.leaves(footer.schema()));
      leaves.keySet().removeAll(footer.nulls());
      leaves.forEach(known::putIfAbsent);
    }
    return footers.stream().map(it -> of(it, known)).toList();
  }

  private static ParquetLayout of(ParquetFooter footer, Map<List<String>, DataType> known) {
    Map<List<String>, DataType> leaves = NestedTypes.leaves(footer.schema());
    Set<List<String>> guessed = new HashSet<>();
    for (List<String> leaf : footer.nulls()) {
      DataType own = leaves.get(leaf);
      if (own != null && !own.equals(known.getOrDefault(leaf, own))) {
        guessed.add(leaf);
      }
    }
    return new ParquetLayout(footer.schema(), footer.foreign(), guessed);
  }

  /** The scanned rows, with each column in the type that it stands for. */
  Scan finish(ReadContext reading, Scan scan) {
    if (foreign.isEmpty() && guessed.isEmpty()) {
      return scan;
    }
    SourceTransforms steps = reading.steps(scan.kind());
    List<Column> columns = new ArrayList<>();
    for (StructField field : scan.columns().fields()) {
      String name = field.name();
      boolean asText =
          Types.declared(reading.job(), steps.renamed(name), NullType).equals(StringType);
      ForeignValues values = new ForeignValues(scan.name(), name, asText);
      Map<List<String>, UnaryOperator<Column>> edits = new HashMap<>();
      guessed.forEach(leaf -> edits.put(leaf, it -> lit(null)));
      foreign.forEach((leaf, meaning) -> edits.put(leaf, values.of(meaning)));
      columns.add(NestedTypes.rewrite(field, edits).as(name));
    }
    return scan.select(columns);
  }
}
