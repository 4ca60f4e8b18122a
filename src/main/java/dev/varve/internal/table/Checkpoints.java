package dev.varve.internal.table;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.max;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What a table's checkpoints still say about commits that have left its log. */
public record Checkpoints(DeltaStore table) {

  /** The highest load id that a {@link CommitTag} of this lineage had committed by then. */
  public Optional<Long> lastLoadId(String lineage) {
    CommitLog log = table.log();
    List<Path> files =
        log.list(log.folder()).stream()
            .filter(file -> file.getLen() > 0)
            .map(FileStatus::getPath)
            .filter(file -> file.getName().matches("\\d{20}\\.checkpoint\\..*"))
            .toList();
    return Stream.of("parquet", "json")
        .flatMap(
            format ->
                lastLoadId(lineage, format, LogFiles.forReader(files.stream(), format)).stream())
        .max(Long::compare);
  }

  private Optional<Long> lastLoadId(String lineage, String format, String[] files) {
    if (files.length == 0) {
      return Optional.empty();
    }
    DataFrameReader reader =
        table.spark().read().format(format).schema("txn struct<appId: string, version: bigint>");
    Dataset<Row> own = reader.load(files).where(col("txn.appId").equalTo(CommitTag.appId(lineage)));
    return Optional.ofNullable(own.agg(max("txn.version").as("last")).first().getAs("last"));
  }
}
