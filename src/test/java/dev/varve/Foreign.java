package dev.varve;

import static dev.varve.TestSpark.SPARK;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What other people and tools do to a {@link Bed}'s tables, without Varve. */
public record Foreign(Bed bed) {

  /**
   * Runs SQL, in which {@code $dim} is the dimension, and {@code $rejects}, {@code $revisions} and
   * {@code $loads} its siblings.
   */
  public Dataset<Row> sql(String statement) {
    return SPARK.sql(
        statement
            .replace("$dim", "delta.`" + table() + "`")
            .replace("$loads", "delta.`" + table() + "_varve_loads`")
            .replace("$revisions", "delta.`" + table() + "_varve_revisions`")
            .replace("$rejects", "delta.`" + table() + "_varve_rejects`"));
  }

  /** The result of a query, with a space between rows. */
  public String show(String query) {
    return String.join(
        " ", sql(query).collectAsList().stream().map(it -> it.mkString(",")).toList());
  }

  public Path table() {
    return bed.folder().resolve("dim");
  }

  public long version() {
    return sql("DESCRIBE HISTORY $dim LIMIT 1").first().getLong(0);
  }

  /** The files under a folder of the bed whose names end in a certain way. */
  public List<Path> files(String folder, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(bed.folder().resolve(folder))) {
      return all.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }

  public void deleteLedger() throws IOException {
    FileUtils.deleteDirectory(bed.folder().resolve("dim_varve_loads").toFile());
  }
}
