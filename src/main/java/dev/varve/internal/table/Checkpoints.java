package dev.varve.internal.table;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.max;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Row;

/** What a table's checkpoints still say about commits that have left its log. */
public record Checkpoints(DeltaStore table) {

  /** The highest load id that a {@link CommitTag} of this lineage had committed by then. */
  public OptionalLong lastLoadId(String lineage) {
    List<Path> files = files();
    return Stream.of("parquet", "json")
        .flatMap(format -> lastLoadId(lineage, format, files).stream().boxed())
        .mapToLong(Long::longValue)
        .max();
  }

  private OptionalLong lastLoadId(String lineage, String format, List<Path> files) {
    String[] globs =
        files.stream()
            .filter(file -> file.getName().endsWith("." + format))
            .map(file -> file.toString().replaceAll("[{}\\[\\]*?\\\\]", "\\\\$0"))
            .toArray(String[]::new);
    if (globs.length == 0) {
      return OptionalLong.empty();
    }
    Row last =
        table
            .spark()
            .read()
            .format(format)
            .schema("txn struct<appId: string, version: bigint>")
            .load(globs)
            .where(col("txn.appId").equalTo(CommitTag.appId(lineage)))
            .agg(max("txn.version"))
            .first();
    return last.isNullAt(0) ? OptionalLong.empty() : OptionalLong.of(last.getLong(0));
  }

  private List<Path> files() {
    CommitLog log = table.log();
    try {
      return Arrays.stream(log.files().listStatus(new Path(log.table(), CommitLog.FOLDER)))
          .filter(file -> file.getLen() > 0)
          .map(file -> file.getPath())
          .filter(file -> file.getName().matches("\\d{20}\\.checkpoint\\..*"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
