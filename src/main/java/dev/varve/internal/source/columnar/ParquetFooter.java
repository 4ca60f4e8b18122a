package dev.varve.internal.source.columnar;

import dev.varve.internal.catalyst.ParquetSchema;
import dev.varve.internal.source.shape.CharColumns;
import dev.varve.internal.source.shape.NestedTypes;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Types;
import dev.varve.internal.text.ColumnNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What a Parquet file says of the leaves of its {@link NestedTypes}. Spark would start a job to
 * find the schema, and refuse the file for one type that it lacks.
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
    SparkSession spark = reading.spark();
    MessageType declared = footer.getFileMetaData().getSchema();
    MessageType bare = new MessageType(declared.getName(), bareFields(spark, declared));
    ParquetSchema found = ParquetSchema.of(spark, bare);

    Set<List<String>> filled = filled(footer);
    Map<List<String>, LogicalTypeAnnotation> foreign = new HashMap<>();
    Set<List<String>> nulls = new HashSet<>();
    Iterator<List<String>> columns = found.paths().iterator();
    for (List<String> leaf : NestedTypes.leaves(found.columns()).keySet()) {
      String[] column = columns.next().toArray(String[]::new);
      if (column.length > 0 && !declared.getType(column).equals(bare.getType(column))) {
        foreign.put(leaf, declared.getType(column).getLogicalTypeAnnotation());
      }
      if (column.length > 0 && !filled.contains(List.of(column))) {
        nulls.add(leaf);
      }
    }

    String written = footer.getFileMetaData().getKeyValueMetaData().get(SPARK_SCHEMA);
    StructType noted = written == null ? found.columns() : (StructType) DataType.fromJson(written);
    List<StructField> fields = new ArrayList<>();
    for (StructField field : noted.fields()) {
      String name = ColumnNames.fold(field.name());
      boolean isForeign = foreign.keySet().stream().anyMatch(leaf -> leaf.get(0).equals(name));
      fields.add(
          plain(isForeign ? ColumnNames.find(found.columns(), field.name()).orElseThrow() : field));
    }
    return new ParquetFooter(new StructType(fields.toArray(StructField[]::new)), foreign, nulls);
  }

  /** Only metadata that tells of CHAR stays, so that files which differ in other share a scan. */
  private static StructField plain(StructField field) {
    Metadata kept = CharColumns.isPadded(field) ? field.metadata() : Metadata.empty();
    return new StructField(field.name(), Types.plain(field.dataType()), true, kept);
  }

  private static List<Type> bareFields(SparkSession spark, GroupType group) {
    return group.getFields().stream().map(it -> bare(spark, it)).toList();
  }

  private static Type bare(SparkSession spark, Type type) {
    if (!type.isPrimitive()) {
      return type.asGroupType().withNewFields(bareFields(spark, type.asGroupType()));
    }
    PrimitiveType leaf = type.asPrimitiveType();
    return isForeign(spark, leaf)
        ? new PrimitiveType(
            leaf.getRepetition(), leaf.getPrimitiveTypeName(), leaf.getTypeLength(), leaf.getName())
        : leaf;
  }

  private static boolean isForeign(SparkSession spark, PrimitiveType leaf) {
    LogicalTypeAnnotation meaning = leaf.getLogicalTypeAnnotation();
    if (meaning == null) {
      return false;
    }
    try {
      ParquetSchema.of(spark, new MessageType("alone", leaf));
      return meaning instanceof TimeLogicalTypeAnnotation || ForeignValues.isUntyped(meaning);
    } catch (Exception unsupported) { // Spark throws checked exceptions without declaring them.
      return true;
    }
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
