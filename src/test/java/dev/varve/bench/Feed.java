package dev.varve.bench;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** A folder of snapshots, each a file or folder named after its date and format. */
record Feed(Path folder, String format, List<String> key, StructType schema) {

  Path path(LocalDate date) {
    return folder.resolve(date + "." + format);
  }

  static Instant asOf(LocalDate date) {
    return date.atStartOfDay().toInstant(ZoneOffset.UTC);
  }

  boolean isText() {
    return format.equals("csv");
  }

  /** A snapshot as a hand-written job reads it: with a known schema, so in one pass. */
  Dataset<Row> read(SparkSession spark, LocalDate date) {
    return spark
        .read()
        .format(format)
        .schema(schema)
        .option("header", true)
        .option("escape", "\"")
        .option("ignoreLeadingWhiteSpace", true)
        .option("ignoreTrailingWhiteSpace", true)
        .load(path(date).toString());
  }

  List<String> attributes() {
    return List.of(schema.fieldNames()).stream().filter(name -> !key.contains(name)).toList();
  }
}
