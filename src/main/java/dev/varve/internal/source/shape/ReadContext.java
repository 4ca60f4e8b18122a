package dev.varve.internal.source.shape;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.FilesUnchanged;
import dev.varve.internal.spark.LoadCache;
import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Input;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** One read in progress: its settings, and the extracts, files and stored rows it has so far. */
public final class ReadContext {

  private final SparkSession spark;
  private final Job job;
  private final Shape stored;
  private final Configuration hadoop;
  private final boolean mayCut;
  private final boolean ofFacts;
  private final Map<Input.Kind, SourceTransforms> steps = new EnumMap<>(Input.Kind.class);
  private final Optional<IncrementalRead> incremental;

  private final Map<Object, Integer> positions = new HashMap<>();
  private final List<Set<Input>> extracts = new ArrayList<>();
  private final Map<String, DataFile> files = new HashMap<>();
  private final List<Input> folders = new ArrayList<>();
  private final Set<String> otherTables = new TreeSet<>();
  private final Set<Integer> tidied = new TreeSet<>();
  private final LoadCache cache;

  public ReadContext(
      SparkSession spark, Job job, Shape stored, List<Input> inputs, boolean mayCut) {
    this(spark, job, stored, inputs, mayCut, false);
  }

  public static ReadContext forFacts(SparkSession spark, Job job, Input facts, boolean mayCut) {
    return new ReadContext(spark, job, Shape.NONE, List.of(facts), mayCut, true);
  }

  private ReadContext(
      SparkSession spark,
      Job job,
      Shape stored,
      List<Input> inputs,
      boolean mayCut,
      boolean ofFacts) {
    this.ofFacts = ofFacts;
    this.mayCut = mayCut;
    this.spark = spark;
    this.cache = new LoadCache(spark);
    this.job = job;
    this.stored = stored;
    this.hadoop = SessionInternals.hadoopConf(spark);
    for (Input.Kind kind : Input.Kind.values()) {
      Source source = Objects.requireNonNullElse(job.source(kind), Source.PLAIN);
      steps.put(kind, new SourceTransforms(spark, job, kind.setting(), source));
    }
    this.incremental = IncrementalRead.among(inputs, steps(Input.Kind.CHANGES), job);
    // The extracts must start with the snapshots, oldest first, whatever is read first.
    inputs.stream()
        .filter(it -> it.kind() != Input.Kind.CHANGES)
        .sorted(Comparator.comparing(Input::asOf))
        .forEach(it -> register(it, it));
  }

  public SparkSession spark() {
    return spark;
  }

  public Job job() {
    return job;
  }

  public Shape stored() {
    return stored;
  }

  public Configuration hadoop() {
    return hadoop;
  }

  /** Whether a large text file may be read in pieces. */
  public boolean mayCut() {
    return mayCut;
  }

  /** Whether the rows are facts, of which none may be dropped or altered. */
  public boolean ofFacts() {
    return ofFacts;
  }

  public SourceTransforms steps(Input.Kind kind) {
    return Objects.requireNonNull(steps.get(kind));
  }

  /** Present if the source of that kind is read from a position on. */
  public Optional<IncrementalRead> incremental(Input.Kind kind) {
    return incremental.filter(it -> it.input().kind() == kind);
  }

  /** Those of a source's rows that are to be read. */
  public Dataset<Row> wanted(Input input, Dataset<Row> rows) {
    return incremental(input.kind()).map(it -> it.newAmong(rows)).orElse(rows);
  }

  /**
   * Assigns an input to an extract, and gives that one's position. A snapshot is one extract;
   * changes share one if they have the same as-of and an equal {@code layout}.
   */
  public int register(Input input, Object layout) {
    Object key = input.kind() != Input.Kind.CHANGES ? input : List.of(input.asOf(), layout);
    int position = positions.computeIfAbsent(key, it -> extracts.size());
    if (position == extracts.size()) {
      extracts.add(new LinkedHashSet<>());
    }
    extracts.get(position).add(input);
    return position;
  }

  /** The inputs of each extract. */
  public List<List<Input>> extracts() {
    return extracts.stream().map(List::copyOf).toList();
  }

  public void watch(Input input, List<DataFile> listed) {
    listed.forEach(file -> files.put(file.uriPath(hadoop), file));
    if (input.parts() != null) {
      folders.add(input);
    }
  }

  public SourceBatch.Check inputsUnchanged() {
    return new FilesUnchanged(
        new HashMap<>(files), new ArrayList<>(folders), new SerializableConfiguration(hadoop));
  }

  /** Collects the tables whose events {@code source_tables} passes over. */
  public Set<String> otherTables() {
    return otherTables;
  }

  /** Collects the positions of the extracts whose cells are tidied as they are read. */
  public Set<Integer> tidied() {
    return tidied;
  }

  public LoadCache cache() {
    return cache;
  }
}
