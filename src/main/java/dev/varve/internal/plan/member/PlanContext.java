package dev.varve.internal.plan.member;

import dev.varve.internal.history.Debuts;
import dev.varve.internal.history.Rules;
import dev.varve.internal.history.Snapshots;
import dev.varve.internal.plan.compare.ChangeSurvey.TruncateRow;
import dev.varve.internal.plan.compare.ScopeColumns;
import dev.varve.internal.schema.Coverage.Truncate;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.LoadRequest;
import dev.varve.internal.schema.LoadedSnapshot;
import dev.varve.internal.schema.Scopes;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.job.DimensionType;
import dev.varve.job.Job;
import java.io.Serializable;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * What an executor is told of a load, so that it can plan any member.
 *
 * @param companions the attributes that have a previous or current column
 * @param lacks by extract, the attributes that it lacks
 * @param horizon the latest time that an observation may have
 * @param timelines null unless the rows are ranges
 * @param adopted whether another tool has written rows
 */
public record PlanContext(
    Rules rules,
    Shape shape,
    StructType companions,
    List<Extract> extracts,
    List<BitSet> lacks,
    Debuts debuts,
    ScopeColumns scope,
    Shared shared,
    Instant horizon,
    OrderRules order,
    @Nullable TimelineRules timelines,
    boolean isStatic,
    boolean adopted,
    long loadId)
    implements Serializable {

  private static final double SECONDS_PER_DAY = 24 * 60 * 60;

  /**
   * The observations of many members at once.
   *
   * @param arriving this load's snapshots, by extract
   * @param truncates this load's, unless they were loaded before
   */
  public record Shared(
      Snapshots snapshots,
      List<LoadedSnapshot> arriving,
      List<Truncate> loadedTruncates,
      List<TruncateRow> truncates)
      implements Serializable {}

  public static PlanContext of(
      Job job,
      SourceBatch source,
      Debuts debuts,
      Shared shared,
      LoadRequest request,
      boolean adopted,
      long loadId) {
    Shape shape = source.shape();
    Rules rules = Rules.of(job, List.of(shape.attributes().fieldNames()));
    Double daysAhead = job.guards().maxDaysAhead();
    return new PlanContext(
        rules,
        shape,
        companions(rules, shape),
        source.extracts(),
        source.extracts().stream().map(it -> columns(it.lacks(), shape)).toList(),
        debuts,
        ScopeColumns.of(job, shape),
        shared,
        daysAhead == null || request.options().force()
            ? Instant.MAX
            : Instant.now().plusSeconds((long) (daysAhead * SECONDS_PER_DAY)),
        OrderRules.of(job, request),
        TimelineRules.of(job, request),
        job.type() == DimensionType.STATIC,
        adopted,
        loadId);
  }

  public static StructType companions(Rules rules, Shape shape) {
    StructField[] attributes = shape.attributes().fields();
    return new StructType(
        rules.companions().stream().map(column -> attributes[column]).toArray(StructField[]::new));
  }

  /** The positions of the attributes among some names. */
  static BitSet columns(Collection<@Nullable String> names, Shape shape) {
    BitSet columns = new BitSet();
    for (String name : names) {
      Option<Object> position = shape.attributes().getFieldIndex(name);
      if (position.isDefined()) {
        columns.set((Integer) position.get());
      }
    }
    return columns;
  }

  List<@Nullable String> names(BitSet columns) {
    return columns.stream().<@Nullable String>mapToObj(this::attribute).toList();
  }

  public String attribute(int column) {
    return shape.attributes().fields()[column].name();
  }

  /** Null unless the extract is a snapshot with scopes. */
  @Nullable Scopes scopes(int extract) {
    return extract < shared.arriving().size() ? shared.arriving().get(extract).scopes() : null;
  }

  public Tally emptyTally() {
    return new Tally(extracts.size(), rules.roles().size());
  }
}
