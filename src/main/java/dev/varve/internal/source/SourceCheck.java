package dev.varve.internal.source;

import dev.varve.internal.catalyst.SqlQueries;
import dev.varve.internal.source.delta.DeltaSource;
import dev.varve.internal.source.files.Format;
import dev.varve.internal.source.shape.JobSql;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;

/**
 * Takes a job's sources as far as a read would get before it needs them to exist.
 *
 * @param caller where queries are resolved, as all other SQL is in {@code spark}
 */
public record SourceCheck(SparkSession caller, SparkSession spark, Job job) {

  public void run() {
    for (Input.Kind kind : Input.Kind.values()) {
      Source source = job.source(kind);
      if (source != null) {
        new SourceTransforms(spark, job, kind.setting(), source)
            .sql()
            .all()
            .forEach(it -> requireFunctions(spark, it.setting(), it.parsed().functions()));
        checkLocation(kind.setting(), source);
      }
    }
  }

  private void checkLocation(String setting, Source source) {
    if (source.location() instanceof Location.Query query) {
      String subject = setting + ".query";
      requireFunctions(
          caller,
          subject,
          JobSql.blaming(subject, () -> SqlQueries.functions(caller, query.sql())));
    } else if (source.location() instanceof Location.Table table) {
      JobSql.blaming(setting + ".table", () -> SqlQueries.nameParts(caller, table.name()));
    } else if (source.location() instanceof Location.Path path) {
      if (source.changeFeed() || "delta".equals(path.format())) {
        DeltaSource.requireNoOptions(setting, path);
      } else if (format(path).filter(List.of(Format.CSV, Format.JSON)::contains).isPresent()) {
        TextOptions.of(setting, path.options(), false);
      }
    }
  }

  /** Empty if only the files in a folder can tell. */
  private static Optional<Format> format(Location.Path path) {
    return path.format() == null
        ? Format.ofName(path.path())
        : Optional.of(Format.given(path.format()));
  }

  /** One that is named with its schema lies in a catalog, which need not be at hand. */
  private static void requireFunctions(
      SparkSession session, String setting, List<List<String>> functions) {
    String unknown =
        functions.stream()
            .filter(name -> name.size() == 1)
            .map(name -> name.get(0))
            .distinct()
            .filter(name -> !session.catalog().functionExists(ColumnNames.quote(name)))
            .collect(Collectors.joining(" or "));
    if (!unknown.isEmpty()) {
      throw new InvalidJobException(
          "%s is not valid: Spark has no function %s. Correct the name or, if the function is in a catalog, put its schema before it."
              .formatted(setting, unknown));
    }
  }
}
