package dev.varve.source;

import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.Observations;
import dev.varve.model.Resources;
import dev.varve.model.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** One read in progress: its settings, and the extracts, files and stored rows it has so far. */
final class Reading {

  private final SparkSession spark;
  private final Job job;
  private final Shape stored;
  private final Configuration hadoop;
  private final boolean mayCut;
  private final Steps snapshots;
  private final Steps changes;

  private final Map<Object, Integer> positions = new HashMap<>();
  private final List<Set<Input>> extracts = new ArrayList<>();
  private final Map<String, DataFile> files = new HashMap<>();
  private final List<Input> folders = new ArrayList<>();
  private final Resources resources;

  Reading(SparkSession spark, Job job, Shape stored, List<Input> inputs, boolean mayCut) {
    this.mayCut = mayCut;
    this.spark = spark;
    this.resources = new Resources(spark);
    this.job = job;
    this.stored = stored;
    this.hadoop = spark.sessionState().newHadoopConf();
    this.snapshots = steps("snapshots", Objects.requireNonNullElse(job.snapshots(), Source.PLAIN));
    this.changes = steps("changes", Objects.requireNonNullElse(job.changes(), Source.PLAIN));
    inputs.stream()
        .filter(it -> it.kind() == Input.Kind.SNAPSHOT)
        .sorted(Comparator.comparing(Input::asOf))
        .forEach(it -> extract(it, it));
  }

  private Steps steps(String setting, Source source) {
    return new Steps(spark, job, setting, source);
  }

  SparkSession spark() {
    return spark;
  }

  Job job() {
    return job;
  }

  Shape stored() {
    return stored;
  }

  Configuration hadoop() {
    return hadoop;
  }

  /** Whether a large text file may be read in pieces. */
  boolean mayCut() {
    return mayCut;
  }

  Steps steps(Input.Kind kind) {
    return kind == Input.Kind.SNAPSHOT ? snapshots : changes;
  }

  /**
   * The position of the extract that an input's rows go to. A snapshot is one extract; changes
   * share one if they have the same as-of and an equal {@code layout}.
   */
  int extract(Input input, Object layout) {
    Object key = input.kind() == Input.Kind.SNAPSHOT ? input : List.of(input.asOf(), layout);
    int position = positions.computeIfAbsent(key, it -> extracts.size());
    if (position == extracts.size()) {
      extracts.add(new LinkedHashSet<>());
    }
    extracts.get(position).add(input);
    return position;
  }

  /** The inputs of each extract. */
  List<List<Input>> extracts() {
    return extracts.stream().map(List::copyOf).toList();
  }

  void watch(Input input, List<DataFile> listed) {
    listed.forEach(file -> files.put(file.location().toUri().getPath(), file));
    if (input.parts() != null) {
      folders.add(input);
    }
  }

  Observations.Check unchanged() {
    return new FilesUnchanged(
        new HashMap<>(files), new ArrayList<>(folders), new SerializableConfiguration(hadoop));
  }

  Resources resources() {
    return resources;
  }
}
