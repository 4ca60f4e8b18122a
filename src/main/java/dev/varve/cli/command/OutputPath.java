package dev.varve.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.output.CellText;
import dev.varve.cli.output.Formulas;
import dev.varve.cli.output.RowFormat;
import dev.varve.internal.table.DeltaStore;
import dev.varve.job.Job;
import dev.varve.job.Target;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A path that nothing has yet, where rows go in the format that its ending names. */
final class OutputPath {

  private final CommandContext context;
  private final Job job;
  private final Path path;
  private boolean written;

  private OutputPath(CommandContext context, Job job, Path path) {
    this.context = context;
    this.job = job;
    this.path = path;
  }

  /** Refuses a path from the command line before any work is done. */
  static OutputPath reserve(CommandContext context, Job job, String out) {
    OutputPath output = new OutputPath(context, job, new Path(context.path(out)));
    output.requireNew();
    if (job.target().kind() == Target.Kind.PATH) {
      output.requireOutside(job.target().name(), "the dimension");
    }
    return output;
  }

  /**
   * Refuses CSV where it could be made harmless only by altering a fact.
   *
   * @param added the column for the surrogate key
   */
  void requireFit(Dataset<Row> facts, String added) {
    if (!ending().equals("csv")) {
      return;
    }
    Optional<String> where =
        Stream.concat(Stream.of(facts.columns()), Stream.of(added))
            .filter(Formulas::couldCall)
            .findFirst()
            .map(name -> "The name of the column " + name)
            .or(() -> Formulas.columnWithOne(facts).map(name -> "A cell in the column " + name));
    if (where.isPresent()) {
      throw new RefusedException(
          "%s could call a function in a spreadsheet that opens %s, and a lookup alters no fact. Nothing was written. Give --out the ending .json or .parquet, or none for a Delta table."
              .formatted(where.get(), path));
    }
  }

  private String ending() {
    return FilenameUtils.getExtension(path.getName()).toLowerCase(Locale.ROOT);
  }

  /** Replaces only what it has written itself, as when a repair has to be planned again. */
  void write(Dataset<Row> rows) {
    if (written) {
      delete();
    }
    String ending = ending();
    switch (ending) {
      case "csv" -> print(rows, RowFormat.CSV);
      case "json", "jsonl", "ndjson" -> print(rows, RowFormat.JSON);
      case "parquet", "orc", "avro" -> rows.write().format(ending).save(path.toString());
      default -> DeltaStore.atPath(rows.sparkSession(), path.toString()).save(rows);
    }
    written = true;
  }

  private void delete() {
    try {
      path.getFileSystem(context.hadoop()).delete(path, true);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot replace " + path + ": " + e.getMessage(), e);
    }
  }

  /** Under another name until it is whole, since half a text file looks like a short one. */
  private void print(Dataset<Row> rows, RowFormat format) {
    Path partial = new Path(path.getParent(), "." + UUID.randomUUID() + ".partial");
    try {
      FileSystem files = path.getFileSystem(context.hadoop());
      try {
        try (PrintStream out =
            new PrintStream(
                new BufferedOutputStream(context.create(partial.toString())), false, UTF_8)) {
          format.print(rows, new CellText(job.timezone()), context.console().into(out));
          if (out.checkError()) {
            throw new IOException("the disk may be full");
          }
        }
        requireNew();
        if (!files.rename(partial, path)) {
          throw new IOException("it cannot be renamed from " + partial);
        }
      } finally {
        files.delete(partial, false);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + path + ": " + e.getMessage(), e);
    }
  }

  private void requireNew() {
    try {
      if (path.getFileSystem(context.hadoop()).exists(path)) {
        throw new InvalidJobException(
            path + " exists, and is never replaced. Give --out a new path.");
      }
    } catch (IOException e) {
      throw new InvalidJobException("Cannot write " + path + ": " + e.getMessage(), e);
    }
  }

  void requireOutside(String folder, String what) {
    if (path.toString().startsWith(new Path(folder) + "/")) {
      throw new InvalidJobException(
          "%s lies in the folder of %s. Give --out a path outside it.".formatted(path, what));
    }
  }
}
