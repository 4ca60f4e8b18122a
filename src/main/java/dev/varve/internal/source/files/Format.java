package dev.varve.internal.source.files;

import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kinds of file, with the endings that stand for each. */
public enum Format {
  CSV("csv", "tsv", "tab", "psv", "txt"),
  JSON("json", "jsonl", "ndjson"),
  PARQUET("parquet", "parq", "pq"),
  ORC("orc"),
  AVRO("avro");

  private final String endings;

  Format(String... endings) {
    this.endings = String.join(" ", endings);
  }

  /** The one that is given, or else that of the file's name, by which alone facts are known. */
  public static Format of(DataFile file, @Nullable String given, boolean ofFacts) {
    if ("delta".equals(given)) {
      throw new RefusedException(
          "%s is not in a Delta table: the source's path has no _delta_log. Check the path and the format."
              .formatted(file.path()));
    }
    if (given != null) {
      return given(given);
    }
    String remedy =
        ofFacts
            ? "Give it the ending .csv, .json, .parquet, .orc or .avro"
            : "Set the source's format to csv, json, parquet, orc or avro, or leave the file out with a path such as folder/*.csv";
    return ofName(file.location().getName())
        .orElseThrow(
            () ->
                new RefusedException(
                    "The name of %s does not tell its format. %s. A workbook or a zip archive must first be saved as one of these."
                        .formatted(file.path(), remedy)));
  }

  /** The one that a source's {@code format} names. */
  public static Format given(String format) {
    return named(format)
        .orElseThrow(
            () ->
                new InvalidJobException(
                    "The format %s is unknown. Use csv, json, parquet, orc, avro or delta, or read it with a query."
                        .formatted(format)));
  }

  /** The one that a name's ending stands for. */
  public static Optional<Format> ofName(String name) {
    String plain = unpacked(name);
    return named(plain.substring(plain.lastIndexOf('.') + 1));
  }

  /** A path in lower case, without the endings that tell its format and compression. */
  public static String stem(String path) {
    String plain = unpacked(path);
    int dot = plain.lastIndexOf('.');
    return dot >= 0 && named(plain.substring(dot + 1)).isPresent()
        ? plain.substring(0, dot)
        : plain;
  }

  private static String unpacked(String name) {
    return name.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|bz2|deflate|snappy|lz4|zst)$", "");
  }

  /** The name that Spark's reader knows. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static Optional<Format> named(String ending) {
    return Arrays.stream(values())
        .filter(it -> List.of(it.endings.split(" ")).contains(ending))
        .findFirst();
  }
}
