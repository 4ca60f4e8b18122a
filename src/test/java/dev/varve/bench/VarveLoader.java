package dev.varve.bench;

import static java.util.stream.Collectors.joining;

import dev.varve.Varve;
import dev.varve.model.LoadOptions;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;

/** Varve with its defaults, from a job file, so with every check on. */
record VarveLoader(SparkSession spark) implements Loader {

  static final String NAME = "Varve";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void create(Path folder, Feed feed, LocalDate date) {
    load(folder, feed, date);
  }

  @Override
  public void load(Path folder, Feed feed, LocalDate date) {
    of(snapshotJob(folder, feed)).load(LoadOptions.DEFAULT.withAsOf(Feed.asOf(date)));
  }

  Varve of(Path job) {
    return Varve.of(spark, job.toString());
  }

  static Path snapshotJob(Path folder, Feed feed, String... settings) {
    return job(
        folder,
        feed,
        "snapshots: {path: '%s/{date}.%s', format: %2$s}\n%3$s"
            .formatted(feed.folder(), feed.format(), String.join("\n", settings)));
  }

  static Path changesJob(Path folder, Feed feed, Path changes, String partial) {
    return job(
        folder,
        feed,
        "changes: {path: '%s', format: parquet, effective_at: updated_at, partial: %s}"
            .formatted(changes, partial));
  }

  static Path timelinesJob(Path folder, Feed feed, Path export) {
    return job(
        folder,
        feed,
        "timelines: {path: '%s', format: parquet, from: start_time, to: end_time}"
            .formatted(export));
  }

  private static Path job(Path folder, Feed feed, String source) {
    String types =
        Arrays.stream(feed.schema().fields())
            .filter(field -> feed.isText() && !field.dataType().typeName().equals("string"))
            .map(field -> "%s: '%s'".formatted(field.name(), field.dataType().simpleString()))
            .collect(joining(", "));
    return Scratch.write(
        folder.resolve(folder.getFileName() + ".yaml"),
        "key: %s\ntarget: {path: '%s'}\ntypes: {%s}\n%s\n"
            .formatted(feed.key(), Loader.table(folder), types, source));
  }
}
