package dev.varve.internal.source;

import static dev.varve.TestSpark.SPARK;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.TestSpark;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.job.Job;
import dev.varve.job.JobFile;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** A scratch folder with source files in it, and what a job reads from them. */
final class Folder {

  /** Set up as a load sets up its own session. */
  static final SparkSession LOAD = SPARK.newSession();

  static {
    LOAD.conf().set("spark.sql.datetime.java8API.enabled", true);
    LOAD.conf().set("spark.sql.ansi.enabled", true);
  }

  /** Observations, collected. */
  record Read(Shape shape, SourceBatch observations, List<Row> rows) {

    /** The good rows of all extracts, as "key: values". */
    List<String> good() {
      return rows.stream().filter(it -> problem(it) == null).map(Read::show).toList();
    }

    List<String> good(int extract) {
      return new Read(shape, observations, of(extract)).good();
    }

    /** The bad rows, as "key: problem", with files by their names alone. */
    List<String> bad() {
      return rows.stream()
          .filter(it -> problem(it) != null)
          .map(
              it ->
                  text(it.getAs(SourceBatch.KEY)) + ": " + problem(it).replaceFirst("^/[^,]*/", ""))
          .toList();
    }

    List<Row> of(int extract) {
      return rows.stream().filter(it -> it.<Integer>getAs(SourceBatch.EXTRACT) == extract).toList();
    }

    List<String> column(String name) {
      return rows.stream().map(it -> text(it.getAs(name))).toList();
    }

    String types() {
      return shape.key().catalogString() + " " + shape.attributes().catalogString();
    }

    private static String problem(Row row) {
      return row.getAs(SourceBatch.PROBLEM);
    }

    private static String show(Row row) {
      boolean deleted = row.getAs(SourceBatch.DELETED);
      return text(row.getAs(SourceBatch.KEY))
          + ": "
          + (deleted ? "deleted" : text(row.getAs(SourceBatch.VALUES)));
    }

    private static String text(Object value) {
      if (value instanceof Row row) {
        return IntStream.range(0, row.size())
            .mapToObj(
                i -> row.get(i) instanceof Row ? "(" + text(row.get(i)) + ")" : text(row.get(i)))
            .collect(Collectors.joining("|"));
      }
      if (value instanceof scala.collection.Seq<?> items) {
        return items
            .iterator()
            .map(it -> it instanceof Row ? it : text(it))
            .mkString("[", ",", "]");
      }
      return value instanceof scala.collection.Map<?, ?> entries
          ? entries.mkString("[", ",", "]")
          : String.valueOf(value);
    }
  }

  final Path root = TestSpark.scratch();
  private int days;

  static Shape shape(String key, String attributes) {
    return new Shape(StructType.fromDDL(key), StructType.fromDDL(attributes));
  }

  static Instant day(int day) {
    return Instant.parse("2024-01-01T00:00:00Z").plusSeconds(86_400L * (day - 1));
  }

  static Read collect(SourceBatch observations) {
    // The active session decides whether times are collected as java.time's.
    SparkSession.setActiveSession(LOAD);
    try (observations) {
      return new Read(observations.shape(), observations, observations.rows().collectAsList());
    } finally {
      SparkSession.setActiveSession(SPARK);
    }
  }

  Folder file(String name, String text) {
    return file(name, text.getBytes(UTF_8));
  }

  Folder file(String name, byte[] bytes) {
    try {
      Files.createDirectories(root.resolve(name).getParent());
      Files.write(root.resolve(name), bytes);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Folder touch(String name, Instant time) {
    try {
      Files.setLastModifiedTime(root.resolve(name), FileTime.from(time));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Keeps the modification time. */
  Folder move(String from, String to) {
    try {
      Files.createDirectories(root.resolve(to).getParent());
      Files.move(root.resolve(from), root.resolve(to), StandardCopyOption.REPLACE_EXISTING);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds the next day's file, for the path {date}.csv. */
  Folder nextCsv(String text) {
    return file(LocalDate.of(2024, 1, 1).plusDays(days++) + ".csv", text);
  }

  Folder table(String name, String format, String sql) {
    LOAD.sql(sql).coalesce(1).write().format(format).mode("append").save(path(name));
    return this;
  }

  String path(String name) {
    return root.resolve(name).toString();
  }

  /** A job with the key id, unless its lines name another. */
  Job job(String... lines) {
    List<String> yaml = new ArrayList<>(List.of(lines));
    if (yaml.stream().noneMatch(it -> it.startsWith("key:"))) {
      yaml.add("key: [id]");
    }
    yaml.add("target: {path: dim}");
    return JobFile.parse("test", String.join("\n", yaml), root.toString());
  }

  JobSources sources(String... lines) {
    return new JobSources(SPARK, LOAD, job(lines));
  }

  Read read(String... lines) {
    return read(Shape.NONE, lines);
  }

  Read read(Shape stored, String... lines) {
    JobSources sources = sources(lines);
    List<Input> inputs = sources.pending(LoadOptions.DEFAULT, List.of());
    return collect(sources.read(inputs, stored));
  }
}
