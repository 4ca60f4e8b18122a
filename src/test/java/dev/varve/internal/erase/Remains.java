package dev.varve.internal.erase;

import static dev.varve.TestSpark.SPARK;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Bed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.text.translate.UnicodeUnescaper;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;

/** Searches every file of a dimension and its siblings: its name, its bytes and its rows. */
public final class Remains {

  private Remains() {}

  /** Each of the values that is found, with the file. */
  public static List<String> of(Bed bed, String... values) throws IOException {
    List<String> found = new ArrayList<>();
    try (Stream<Path> all = Files.walk(bed.folder())) {
      for (Path file : all.toList()) {
        String name = bed.folder().relativize(file).toString();
        if (name.startsWith("dim") && !name.endsWith(".yaml")) {
          String text = Files.isDirectory(file) ? name : name + content(file);
          Stream.of(values).filter(text::contains).forEach(it -> found.add(it + " in " + name));
        }
      }
    }
    return found;
  }

  private static String content(Path file) throws IOException {
    String raw = new String(Files.readAllBytes(file), UTF_8);
    String text = raw.startsWith("PAR1") ? raw + rows(file) : raw;
    String escapes = text.replaceAll("\\\\+(?=u\\p{XDigit}{4})", "\0").replace("\\", "");
    return text
        + new UnicodeUnescaper().translate(escapes.replaceAll("\0(?=u\\p{XDigit}{4})", "\\\\"));
  }

  /** Parquet's own reader knows no deletion vector or column mapping, and so hides nothing. */
  private static String rows(Path file) throws IOException {
    StringBuilder rows = new StringBuilder();
    try (ParquetReader<Group> reader =
        ParquetReader.builder(new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toUri()))
            .withConf(SPARK.sparkContext().hadoopConfiguration())
            .build()) {
      for (Group row = reader.read(); row != null; row = reader.read()) {
        rows.append(row);
      }
    }
    return rows.toString();
  }
}
