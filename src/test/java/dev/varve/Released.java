package dev.varve;

import static dev.varve.TestSpark.SPARK;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/** The dimension that the first release wrote. The README in its folder tells its story. */
public final class Released {

  private static final Path FOLDER = Path.of("src", "test", "resources", "format-1");

  /** Git keeps no modification times, and the ledger knows its inputs by them. */
  private static final FileTime INPUTS_WRITTEN =
      FileTime.from(Instant.parse("2024-02-01T00:00:00Z"));

  private Released() {}

  /** A copy whose tables were written just now, so that none of their files has expired. */
  public static Bed copy() throws IOException {
    Path folder = TestSpark.scratch();
    FileUtils.copyDirectory(FOLDER.toFile(), folder.toFile(), false);
    for (File input : FileUtils.listFiles(folder.toFile(), new String[] {"csv"}, true)) {
      Files.setLastModifiedTime(input.toPath(), INPUTS_WRITTEN);
    }
    SparkSession spark = SPARK.newSession();
    spark.conf().set("fs.viewfs.mounttable.released.link./shop", folder.toUri().toString());
    spark.conf().set("fs.viewfs.impl.disable.cache", true);
    String job =
        Files.readString(folder.resolve("dim.yaml"))
            .replaceAll("(path: '?)(snapshots|changes)", "$1viewfs://released/shop/$2");
    return Bed.of(spark, folder, job);
  }
}
