package dev.varve.internal.source.columnar;

import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.shape.Leaves;
import dev.varve.internal.source.shape.Sql;
import dev.varve.internal.source.shape.Types;
import dev.varve.internal.text.ColumnNames;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetColumn;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * What a Parquet file says of its {@link Leaves}. Spark would start a job to find the schema, and
 * refuse the file for one type that it lacks.
 *
 * @param schema what to ask Spark for, with the bare integers or bytes of each foreign leaf
 * @param foreign the leaves of types that Spark cannot read or Delta cannot store
 * @param nulls the leaves that have no value in any row
 */
record ParquetFooter(
    StructType schema, Map<List<String>, LogicalTypeAnnotation> foreign, Set<List<String>> nulls) {

  private static final String SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

  static ParquetFooter read(ReadContext reading, Path path) throws IOException {
    ParquetMetadata footer;
    try (var file = ParquetFileReader.open(HadoopInputFile.fromPath(path, reading.hadoop()))) {
      footer = file.getFooter();
    }
    var converter = new ParquetToSparkSchemaConverter(reading.spark().sessionState().conf());
    MessageType declared = footer.getFileMetaData().getSchema();
    MessageType bare = new MessageType(declared.getName(), bareFields(declared, converter));
    ParquetColumn root = converter.convertParquetColumn(bare, Option.empty());

    Set<List<String>> filled = filled(footer);
    Map<List<String>, LogicalTypeAnnotation> foreign = new HashMap<>();
    Set<List<String>> nulls = new HashSet<>();
    columns(root)
        .forEach(
            (leaf, column) -> {
              String[] names = column.toArray(String[]::new);
              if (!declared.getType(names).equals(bare.getType(names))) {
                foreign.put(leaf, declared.getType(names).getLogicalTypeAnnotation());
              }
              if (!filled.contains(column)) {
                nulls.add(leaf);
              }
            });

    StructType found = (StructType) root.sparkType();
    String written = footer.getFileMetaData().getKeyValueMetaData().get(SPARK_SCHEMA);
    StructType noted = written == null ? found : (StructType) DataType.fromJson(written);
    StructField[] fields =
        Stream.of(noted.fields())
            .map(
                it ->
                    Leaves.inside(ColumnNames.fold(it.name()), foreign).isEmpty()
                        ? it
                        : ColumnNames.find(found, it.name()).orElseThrow())
            .map(ParquetFooter::plain)
            .toArray(StructField[]::new);
    return new ParquetFooter(new StructType(fields), foreign, nulls);
  }

  /**
   * Only the metadata that tells of CHAR stays, so that files which differ in other share a scan.
   */
  private static StructField plain(StructField field) {
    boolean padded =
        CharVarcharUtils.getRawType(field.metadata())
            .exists(raw -> Types.has(raw, CharType.class::isInstance));
    Metadata kept = padded ? field.metadata() : Metadata.empty();
    return new StructField(field.name(), Types.plain(field.dataType()), true, kept);
  }

  private static List<Type> bareFields(GroupType group, ParquetToSparkSchemaConverter converter) {
    return group.getFields().stream().map(it -> bare(it, converter)).toList();
  }

  private static Type bare(Type type, ParquetToSparkSchemaConverter converter) {
    if (!type.isPrimitive()) {
      return type.asGroupType().withNewFields(bareFields(type.asGroupType(), converter));
    }
    PrimitiveType leaf = type.asPrimitiveType();
    return isForeign(leaf, converter)
        ? new PrimitiveType(
            leaf.getRepetition(), leaf.getPrimitiveTypeName(), leaf.getTypeLength(), leaf.getName())
        : leaf;
  }

  private static boolean isForeign(PrimitiveType leaf, ParquetToSparkSchemaConverter converter) {
    LogicalTypeAnnotation meaning = leaf.getLogicalTypeAnnotation();
    if (meaning == null) {
      return false;
    }
    try {
      converter.convert(new MessageType("alone", leaf));
      return meaning instanceof TimeLogicalTypeAnnotation || ForeignValues.isUntyped(meaning);
    } catch (Exception unsupported) { // Spark throws checked exceptions without declaring them.
      return true;
    }
  }

  /** Parquet's path for each leaf. The two differ by the groups that make lists and maps. */
  private static Map<List<String>, List<String>> columns(ParquetColumn column) {
    if (column.descriptor().isDefined() && Leaves.parts(column.sparkType()).isEmpty()) {
      return Map.of(List.of(), List.of(column.descriptor().get().getPath()));
    }
    Map<List<String>, List<String>> columns = new HashMap<>();
    Iterator<ParquetColumn> children = Sql.list(column.children().iterator()).iterator();
    for (String part : Leaves.parts(column.sparkType()).keySet()) {
      columns(children.next()).forEach((leaf, path) -> columns.put(Leaves.at(part, leaf), path));
    }
    return columns;
  }

  /** The columns that have a value, or no statistics to deny it. */
  private static Set<List<String>> filled(ParquetMetadata footer) {
    Set<List<String>> filled = new HashSet<>();
    for (BlockMetaData block : footer.getBlocks()) {
      for (ColumnChunkMetaData chunk : block.getColumns()) {
        var statistics = chunk.getStatistics();
        if (statistics == null
            || statistics.hasNonNullValue()
            || statistics.getNumNulls() != chunk.getValueCount()) {
          filled.add(List.of(chunk.getPath().toArray()));
        }
      }
    }
    return filled;
  }
}
