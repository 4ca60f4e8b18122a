package dev.varve.internal.source.columnar;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.Format;
import dev.varve.internal.source.files.InputFile;
import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.Input;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Parquet, ORC and Avro. Spark would read all files by the schema of one, and fill the gaps with
 * nulls, so each file's own schema is looked up and only files that agree share a scan.
 */
public record ColumnarReader(
    ReadContext reading, Input.Kind kind, Format format, Map<String, String> options) {

  /**
   * What the files of one scan have in common.
   *
   * @param base the folder that partition folders start from, or empty if there are none
   */
  private record ScanKey(Object schema, List<String> partition, String base) {}

  public List<Scan> read(List<InputFile> files) {
    List<?> schemas = schemas(files);
    Map<ScanKey, List<InputFile>> groups = new LinkedHashMap<>();
    for (int i = 0; i < files.size(); i++) {
      ScanKey scan = keyOf(files.get(i).file(), schemas.get(i));
      groups.computeIfAbsent(scan, it -> new ArrayList<>()).add(files.get(i));
    }
    return groups.entrySet().stream().map(it -> scan(it.getKey(), it.getValue())).toList();
  }

  private Scan scan(ScanKey scan, List<InputFile> files) {
    DataFrameReader reader =
        reading
            .spark()
            .read()
            .format(format.label())
            .options(options)
            .option("ignoreCorruptFiles", false)
            .option("ignoreMissingFiles", false);
    String first = files.get(0).file().path();
    ParquetLayout parquet = scan.schema() instanceof ParquetLayout it ? it : null;
    StructType schema = parquet != null ? parquet.schema() : reader.load(literal(first)).schema();
    ColumnNames.requireDistinct(List.of(schema.fieldNames()), first);
    for (String column : scan.partition()) {
      // As text, or Spark would guess a type and turn 02 into 2.
      schema =
          ColumnNames.find(schema, column).isPresent() ? schema : schema.add(column, StringType);
    }
    if (!scan.base().isEmpty()) {
      reader = reader.option("basePath", scan.base());
    }
    Dataset<Row> rows =
        reader
            .schema(schema)
            .load(files.stream().map(it -> literal(it.file().path())).toArray(String[]::new));

    Map<String, Integer> extracts = new HashMap<>();
    Map<String, String> names = new HashMap<>();
    for (InputFile it : files) {
      String path = it.file().uriPath(reading.hadoop());
      extracts.put(path, reading.register(it.input(), scan));
      names.put(path, it.file().path());
    }
    Column metadata = rows.metadataColumn("_metadata");
    Column uri = metadata.getField("file_path");
    Scan read =
        Scan.typed(
                kind,
                first,
                rows,
                Set.copyOf(extracts.values()),
                ofFile(uri, extracts, IntegerType),
                uri,
                format == Format.PARQUET ? metadata.getField("row_index").plus(1) : lit(null))
            .withFile(ofFile(col(Scan.FILE), names, StringType));
    return parquet == null ? read : parquet.finish(reading, read);
  }

  /** Spark takes every path for a glob. */
  private static String literal(String path) {
    return path.replaceAll("[\\\\{}\\[\\]*?]", "\\\\$0");
  }

  /** What is known of a row's file, which Spark names by its URI. */
  private static Column ofFile(Column uri, Map<String, ?> byPath, DataType type) {
    if (Set.copyOf(byPath.values()).size() == 1) {
      return lit(byPath.values().iterator().next());
    }
    Map<String, Object> byUri = new ConcurrentHashMap<>();
    UDF1<String, Object> lookup =
        text ->
            byUri.computeIfAbsent(
                text, it -> Objects.requireNonNull(byPath.get(URI.create(it).getPath()), it));
    return udf(lookup, type).apply(uri);
  }

  private static ScanKey keyOf(DataFile file, Object schema) {
    List<String> partition = List.copyOf(file.partition().keySet());
    Path base = file.location();
    for (int left = partition.size(); left > 0; left -= base.getName().indexOf('=') > 0 ? 1 : 0) {
      base = base.getParent();
    }
    return new ScanKey(schema, partition, partition.isEmpty() ? "" : base.getParent().toString());
  }

  /** For each file, a value that is equal where one schema serves. */
  private List<?> schemas(List<InputFile> files) {
    return switch (format) {
      case PARQUET ->
          ParquetLayout.of(
              reading, reading.steps(kind), ofEach(files, it -> ParquetFooter.read(reading, it)));
      case ORC -> ofEach(files, this::orcSchema);
      default -> ofEach(files, this::avroSchema);
    };
  }

  private static <T> List<T> ofEach(List<InputFile> files, FunctionRaisingIOE<Path, T> reader) {
    return files.parallelStream()
        .map(
            listed -> {
              try {
                return reader.apply(listed.file().location());
              } catch (Exception e) { // Each library has exceptions of its own for a damaged file.
                throw ReadFailures.unreadable(listed.file().path(), e);
              }
            })
        .toList();
  }

  private Object orcSchema(Path path) throws IOException {
    try (Reader file = OrcFile.createReader(path, OrcFile.readerOptions(reading.hadoop()))) {
      return file.getSchema();
    }
  }

  private Object avroSchema(Path path) throws IOException {
    try (InputStream in = path.getFileSystem(reading.hadoop()).open(path);
        var file = new DataFileStream<Object>(in, new GenericDatumReader<>())) {
      return file.getSchema().toString();
    }
  }
}
