package dev.varve.plan;

import dev.varve.job.DimensionType;
import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Debut;
import dev.varve.model.Extract;
import dev.varve.model.Observations;
import dev.varve.model.Shape;
import dev.varve.model.Snapshot;
import dev.varve.model.Stored;
import dev.varve.plan.history.Past;
import dev.varve.plan.history.Rules;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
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
record Brief(
    Rules rules,
    Shape shape,
    StructType companions,
    List<Extract> extracts,
    List<List<Integer>> lacks,
    List<Long> addedInLoad,
    List<Long> debutTicks,
    NavigableMap<Long, List<Snapshot>> snapshots,
    Instant horizon,
    OrderRules order,
    boolean isStatic)
    implements Serializable {

  private static final double SECONDS_PER_DAY = 24 * 60 * 60;

  Brief(
      Rules rules,
      Shape shape,
      StructType companions,
      List<Extract> extracts,
      List<List<Integer>> lacks,
      List<Long> addedInLoad,
      List<Long> debutTicks,
      NavigableMap<Long, List<Snapshot>> snapshots,
      Instant horizon,
      boolean isStatic) {
    this(
        rules,
        shape,
        companions,
        extracts,
        lacks,
        addedInLoad,
        debutTicks,
        snapshots,
        horizon,
        new OrderRules(
            Source.LowerOrder.RESTARTED, Source.SameTime.CORRECT, Set.of(), java.util.Map.of()),
        isStatic);
  }

  static Brief of(Job job, Observations observations, Stored stored, Request request, long loadId) {
    List<String> names = List.of(observations.shape().attributes().fieldNames());
    Rules rules = Rules.of(job, names);
    Debut now = new Debut(Instant.now(), loadId);
    Double daysAhead = job.guards().maxDaysAhead();
    return new Brief(
        rules,
        observations.shape(),
        companions(rules, observations.shape()),
        observations.extracts(),
        observations.extracts().stream().map(extract -> lacking(extract, names)).toList(),
        names.stream().map(name -> stored.debuts().getOrDefault(name, now).loadId()).toList(),
        names.stream()
            .map(stored.debuts()::get)
            .map(debut -> debut == null ? Long.MIN_VALUE : rules.grain().tick(debut.at()))
            .toList(),
        Past.byTick(rules.grain(), stored.snapshots()),
        daysAhead == null || request.options().force()
            ? Instant.MAX
            : now.at().plusSeconds((long) (daysAhead * SECONDS_PER_DAY)),
        OrderRules.of(job, request),
        job.type() == DimensionType.STATIC);
  }

  static StructType companions(Rules rules, Shape shape) {
    StructField[] attributes = shape.attributes().fields();
    return new StructType(
        rules.companions().stream().map(column -> attributes[column]).toArray(StructField[]::new));
  }

  private static List<Integer> lacking(Extract extract, List<String> names) {
    return IntStream.range(0, names.size())
        .filter(i -> extract.lacks().contains(names.get(i)))
        .boxed()
        .toList();
  }

  String attribute(int column) {
    return shape.attributes().fields()[column].name();
  }

  Tally emptyTally() {
    return new Tally(extracts.size(), rules.roles().size());
  }
}
