package dev.varve.internal.join;

import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.ColumnType;
import dev.varve.job.Job;
import dev.varve.job.JobFile;
import dev.varve.job.Join;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Opens the inputs of a join, each at one version, and refuses a join that they do not allow. */
final class JoinInputs {
  private final SparkSession spark;
  private final Job job;
  private final JoinRules rules;
  private final Map<String, DimensionState> byFile = new LinkedHashMap<>();
  private final List<String> unloaded = new ArrayList<>();

  JoinInputs(SparkSession spark, Job job) {
    this.spark = spark;
    this.job = job;
    this.rules = new JoinRules(job);
    join().inputs().forEach(file -> byFile.computeIfAbsent(file, this::open));
  }

  private Join join() {
    return Objects.requireNonNull(job.joined());
  }

  private DimensionState open(String file) {
    Job input = JobFile.read(file, SessionInternals.hadoopConf(spark));
    if (input.target().name().equals(job.target().name())) {
      throw rules.invalid(
          "its input %s has the same target, %s. Give each a target of its own."
              .formatted(input.name(), job.target().name()));
    }
    DimensionState state = DimensionState.open(spark, input);
    if (state.history().entries().isEmpty()) {
      unloaded.add(input.name());
    } else {
      requireTimes(state);
    }
    return state;
  }

  /** The names of those that have no table yet. */
  List<String> unloaded() {
    return unloaded;
  }

  private void requireTimes(DimensionState state) {
    Dimension dimension = state.requireDimension();
    Job input = dimension.job();
    List<String> times = List.of(input.layout().validFrom(), input.layout().validTo());
    rules.requireZone(
        input,
        MatchKey.of(dimension.rows().schema(), times).fields().stream()
            .allMatch(it -> it.dataType().equals(TimestampType)));
    if (input.deletes() == Job.Deletes.MARK && !state.keepsVersions()) {
      throw rules.invalid(
          "%s keeps no versions and has deletes: mark, so it does not show when a member went. Join a dimension of type 2, or one with deletes: close."
              .formatted(input.name()));
    }
  }

  /** The base, and then the others. */
  List<JoinInput> resolve() {
    List<JoinInput> inputs = new ArrayList<>(List.of(base()));
    for (Join.Partner partner : join().with()) {
      inputs.add(partner(partner, inputs));
    }
    return List.copyOf(inputs);
  }

  private JoinInput base() {
    DimensionState state = Objects.requireNonNull(byFile.get(join().base()));
    Shape shape = state.shape();
    rules.requireKeyOf(state.requireDimension().job());
    MatchKey key = MatchKey.of(shape.key(), job.key());
    for (StructField field : key.fields()) {
      ColumnType given = job.types().get(field.name());
      if (given != null && !MatchKey.areComparable(given.type(), field.dataType())) {
        throw rules.invalid(
            "its key is that of %s, where %s is %s. Take it out of types."
                .formatted(name(state), field.name(), field.dataType().simpleString()));
      }
    }
    Map<String, String> columns = new LinkedHashMap<>();
    Stream.of(columnsOf(state).fieldNames()).forEach(it -> columns.put(it, it));
    return new JoinInput(state, key, key, columns);
  }

  private JoinInput partner(Join.Partner partner, List<JoinInput> earlier) {
    DimensionState state = Objects.requireNonNull(byFile.get(partner.job()));
    JoinInput base = earlier.get(0);
    Map<String, String> by = rules.by(partner, base.job(), state.requireDimension().job());
    StructType key = state.shape().key();
    by.forEach(
        (held, own) -> requireHeld(held, ColumnNames.find(key, own).orElseThrow(), state, earlier));
    // In the base's order, so that the same key has the same hash on both sides.
    List<String> held = base.columns().keySet().stream().filter(by::containsKey).toList();
    return new JoinInput(
        state,
        MatchKey.of(columnsOf(base.state()), held),
        MatchKey.of(key, held.stream().map(by::get).toList()),
        taken(partner, state, earlier));
  }

  private void requireHeld(
      String name, StructField key, DimensionState partner, List<JoinInput> earlier) {
    String base = earlier.get(0).job().name();
    StructType columns = columnsOf(earlier.get(0).state());
    StructField held = ColumnNames.find(columns, name).orElse(null);
    if (held == null) {
      throw rules.invalid(
          "by names %s, but the base, %s, has no such column.%s"
              .formatted(
                  name,
                  base,
                  giverOf(name, earlier)
                      .map(
                          it ->
                              " It comes from %s: join %s to that in a job of its own, and join that job here."
                                  .formatted(it.job().name(), name(partner)))
                      .orElse(ColumnNames.nearest(name, List.of(columns.fieldNames())))));
    }
    if (!MatchKey.areComparable(held.dataType(), key.dataType())) {
      throw rules.invalid(
          "%s is %s in %s, but the key %s is %s in %s. Give both one type, with types in their jobs."
              .formatted(
                  held.name(),
                  held.dataType().simpleString(),
                  base,
                  key.name(),
                  key.dataType().simpleString(),
                  name(partner)));
    }
  }

  private Map<String, String> taken(
      Join.Partner partner, DimensionState state, List<JoinInput> earlier) {
    StructType offered = columnsOf(state);
    List<Map.Entry<String, String>> wanted = new ArrayList<>();
    if (partner.columns() == null) {
      Stream.of(state.shape().attributes().fieldNames())
          .forEach(it -> wanted.add(Map.entry(it, it)));
    } else {
      wanted.addAll(partner.columns().entrySet());
    }
    for (Map.Entry<String, String> it : wanted) {
      if (ColumnNames.find(offered, it.getKey()).isEmpty()) {
        throw rules.invalid(
            "columns names %s, but %s has no such attribute.%s"
                .formatted(
                    it.getKey(),
                    name(state),
                    ColumnNames.nearest(it.getKey(), List.of(offered.fieldNames()))));
      }
    }
    if (partner.surrogateKey() != null) {
      wanted.add(
          Map.entry(
              state.requireDimension().job().layout().surrogateKey(), partner.surrogateKey()));
    }

    Map<String, String> columns = new LinkedHashMap<>();
    Set<String> names = ColumnNames.setOf(List.of());
    for (Map.Entry<String, String> it : wanted) {
      Optional<JoinInput> other = giverOf(it.getValue(), earlier);
      if (other.isPresent() || !names.add(it.getValue())) {
        throw rules.invalid(
            "it would have two columns called %s, from %s and %s. List what to take from %3$s under columns, and rename or leave out that one, as in columns: {%s: %3$s_%4$s}."
                .formatted(
                    it.getValue(),
                    name(other.map(JoinInput::state).orElse(state)),
                    name(state),
                    it.getKey()));
      }
      columns.put(it.getValue(), it.getKey());
    }
    return columns;
  }

  private static Optional<JoinInput> giverOf(String column, List<JoinInput> inputs) {
    return inputs.stream()
        .filter(it -> ColumnNames.setOf(it.columns().keySet()).contains(column))
        .findFirst();
  }

  /** The key, in this job's order where it is the same, and then the attributes. */
  private StructType columnsOf(DimensionState state) {
    Shape shape = state.shape();
    List<String> order = job.key().stream().map(ColumnNames::fold).toList();
    return new StructType(
        Stream.concat(
                Stream.of(shape.key().fields())
                    .sorted(
                        Comparator.comparingInt(it -> order.indexOf(ColumnNames.fold(it.name())))),
                Stream.of(shape.attributes().fields()))
            .toArray(StructField[]::new));
  }

  private static String name(DimensionState state) {
    return state.requireDimension().job().name();
  }
}
