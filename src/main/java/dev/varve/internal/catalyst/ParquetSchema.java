package dev.varve.internal.catalyst;

import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.parquet.ParquetColumn;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * A Parquet schema as Spark reads it.
 *
 * @param paths Parquet's path for each plain value in {@code columns}, depth first. It is empty for
 *     a value that Parquet keeps as a group, such as a variant.
 */
public record ParquetSchema(StructType columns, List<List<String>> paths) {

  /** Throws if Spark lacks one of the types. */
  public static ParquetSchema of(SparkSession spark, MessageType schema) {
    ParquetColumn root =
        new ParquetToSparkSchemaConverter(spark.sessionState().conf())
            .convertParquetColumn(schema, Option.empty());
    return new ParquetSchema((StructType) root.sparkType(), paths(root).toList());
  }

  private static Stream<List<String>> paths(ParquetColumn column) {
    DataType type = column.sparkType();
    boolean nested =
        type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
    if (nested && !column.children().isEmpty()) {
      return ScalaSeqs.stream(column.children()).flatMap(ParquetSchema::paths);
    }
    var stored = column.descriptor();
    return Stream.of(stored.isDefined() ? List.of(stored.get().getPath()) : List.of());
  }
}
