package dev.varve.internal.source.columnar;

import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.source.shape.Leaves;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.ColumnType;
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
import org.apache.spark.sql.types.DataTypes;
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
        String name = ColumnNames.fold(steps.inSource(field.name()));
        Leaves.of(field.dataType()).forEach((path, it) -> known.put(Leaves.at(name, path), it));
      }
    }
    for (ParquetFooter footer : footers) {
      Map<List<String>, DataType> leaves = new HashMap<>(Leaves.of(footer.schema()));
      leaves.keySet().removeAll(footer.nulls());
      leaves.forEach(known::putIfAbsent);
    }
    return footers.stream().map(it -> of(it, known)).toList();
  }

  private static ParquetLayout of(ParquetFooter footer, Map<List<String>, DataType> known) {
    Map<List<String>, DataType> leaves = Leaves.of(footer.schema());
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
  Scan finish(ReadContext reading, Scan part) {
    if (foreign.isEmpty() && guessed.isEmpty()) {
      return part;
    }
    SourceTransforms steps = reading.steps(part.kind());
    Map<List<String>, UnaryOperator<Column>> blanked = new HashMap<>();
    guessed.forEach(leaf -> blanked.put(leaf, it -> lit(null)));
    List<Column> columns = new ArrayList<>();
    for (StructField field : part.columns().fields()) {
      String name = field.name();
      ColumnType declared = reading.job().types().get(steps.renamed(name));
      boolean asText = declared != null && declared.type().equals(DataTypes.StringType);
      ForeignValues values = new ForeignValues(part.name(), name, asText);
      Map<List<String>, UnaryOperator<Column>> edits =
          Leaves.inside(ColumnNames.fold(name), blanked);
      Leaves.inside(ColumnNames.fold(name), foreign)
          .forEach((at, it) -> edits.put(at, values.of(it)));
      columns.add(Leaves.rewrite(ColumnNames.column(name), field.dataType(), edits).as(name));
    }
    return part.select(columns);
  }
}
