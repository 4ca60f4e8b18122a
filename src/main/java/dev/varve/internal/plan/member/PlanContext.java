package dev.varve.internal.plan.member;

import dev.varve.internal.history.Past;
import dev.varve.internal.history.Rules;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.LoadRequest;
import dev.varve.internal.schema.LoadedSnapshot;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.job.DimensionType;
import dev.varve.job.Job;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What an executor is told of a load, so that it can plan any member.
 *
 * @param companions the attributes that have a previous or current column
 * @param lacks by extract, the positions of the attributes that it lacks
 * @param addedInLoad by attribute; a null in a row written before that load was never observed
 * @param debutTicks by attribute, when earlier loads first saw it, or the lowest tick if never
 * @param snapshots those of earlier loads, by tick
 * @param horizon the latest time that an observation may have
 */
public record PlanContext(
    Rules rules,
    Shape shape,
    StructType companions,
    List<Extract> extracts,
    List<List<Integer>> lacks,
    List<Long> addedInLoad,
    List<Long> debutTicks,
    NavigableMap<Long, List<LoadedSnapshot>> snapshots,
    Instant horizon,
    OrderRules order,
    boolean isStatic,
    GainedFields gained,
    long loadId)
    implements Serializable {

  private static final double SECONDS_PER_DAY = 24 * 60 * 60;

  public static PlanContext of(
      Job job, SourceBatch observations, StoredDimension stored, LoadRequest request, long loadId) {
    List<String> names = List.of(observations.shape().attributes().fieldNames());
    Rules rules = Rules.of(job, names);
    List<FieldPath> columns = names.stream().map(FieldPath::of).toList();
    List<Extract> extracts = observations.extracts();
    StoredFirstSeen firstSeen = new StoredFirstSeen(observations.shape(), stored, loadId);
    Double daysAhead = job.guards().maxDaysAhead();
    return new PlanContext(
        rules,
        observations.shape(),
        companions(rules, observations.shape()),
        extracts,
        lacking(extracts, columns, firstSeen),
        columns.stream().map(firstSeen::addedInLoad).toList(),
        columns.stream().map(column -> firstSeen.tick(column, rules.grain())).toList(),
        Past.byTick(rules.grain(), stored.snapshots()),
        daysAhead == null || request.options().force()
            ? Instant.MAX
            : Instant.now().plusSeconds((long) (daysAhead * SECONDS_PER_DAY)),
        OrderRules.of(job, request),
        job.type() == DimensionType.STATIC,
        GainedFields.of(observations.shape(), extracts, firstSeen, rules.grain()),
        loadId);
  }

  public static StructType companions(Rules rules, Shape shape) {
    StructField[] attributes = shape.attributes().fields();
    return new StructType(
        rules.companions().stream().map(column -> attributes[column]).toArray(StructField[]::new));
  }

  /** A column that nothing has observed counts as null, or no row could ever get its hash. */
  private static List<List<Integer>> lacking(
      List<Extract> extracts, List<FieldPath> columns, StoredFirstSeen firstSeen) {
    List<Integer> observed =
        IntStream.range(0, columns.size())
            .filter(
                i ->
                    firstSeen.of(columns.get(i)).isPresent()
                        || extracts.stream().anyMatch(it -> it.has(columns.get(i))))
            .boxed()
            .toList();
    return extracts.stream()
        .map(extract -> observed.stream().filter(i -> extract.omits(columns.get(i))).toList())
        .toList();
  }

  public String attribute(int column) {
    return shape.attributes().fields()[column].name();
  }

  public Tally emptyTally() {
    return new Tally(extracts.size(), rules.roles().size());
  }
}
