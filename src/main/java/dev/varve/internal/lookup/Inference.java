package dev.varve.internal.lookup;

import dev.varve.internal.ledger.Definition;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LoadRecord;
import dev.varve.internal.plan.Plan;
import dev.varve.internal.plan.Planner;
import dev.varve.internal.revisions.Revisions;
import dev.varve.internal.schema.Coverage;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.source.FactValues;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.DimensionWriter;
import dev.varve.internal.table.UnsetFlags;
import dev.varve.job.Job;
import dev.varve.model.PastLoad;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Gives the members that only facts have named a placeholder each, in one commit. */
record Inference(Job job, DimensionState state, Dataset<Row> facts, FactColumns columns) {

  /** Returns how many placeholders it inserted. */
  long execute() {
    Shape shape = state.dimension().isPresent() ? state.shape() : shapeOfFacts();
    StoredDimension stored = state.stored(shape, state.totals()).withVersions(any -> known(shape));
    Dataset<Row> members = Probe.of(job, facts, columns, shape.key()).members(shape.key());
    SparkSession spark = state.table().spark();
    try (LoadCache cache = new LoadCache(spark)) {
      Plan placeholders =
          new Planner(spark, job, stored, state.ledger().nextLoadId(), cache)
              .placeholders(members, shape);
      Plan plan =
          new UnknownMemberWrite(job, state, state.shape().provisional()).addTo(placeholders);
      if (!plan.changes().isEmpty()
          || state.dimension().map(Inference::hasUnsetFlags).orElse(true)) {
        commit(plan, stored);
      }
      return plan.counts().added();
    }
  }

  /** The stored versions, under the keys by which facts find them. */
  private Dataset<Row> known(Shape shape) {
    Dimension dimension = state.requireDimension();
    Dataset<Row> rows = dimension.rows().withColumns(columns.comparable(shape.key()));
    return dimension.codec().decode(rows, shape);
  }

  private static boolean hasUnsetFlags(Dimension dimension) {
    return UnsetFlags.of(dimension, dimension.rows().schema()).any();
  }

  private void commit(Plan plan, StoredDimension stored) {
    LoadRecord work =
        new LoadRecord(
            PastLoad.Action.INFER,
            List.of(),
            List.of(),
            plan.counts(),
            plan.changesByColumn(),
            null,
            plan.totals(),
            Definition.of(job, plan.debuts(), state.definition()),
            List.of(),
            List.of(),
            Coverage.NONE);
    DimensionWriter writer =
        new DimensionWriter(
            state.table(), job, state.dimension(), true, state.history().isAdopted());
    writer.checkRoom(plan.changes(), plan.totals().highestKey());
    state
        .ledger()
        .commit(
            work,
            attempt -> {
              new Revisions(job, state).keep(plan.changes(), stored.totals().highestKey(), attempt);
              writer.write(plan.changes(), stored.totals().rows(), attempt.tag(), () -> {});
            });
  }

  /** Facts that come before the first load make a table of keys, to which it adds the rest. */
  private Shape shapeOfFacts() {
    StructType key = new StructType();
    for (int i = 0; i < job.key().size(); i++) {
      String name = job.key().get(i);
      key = key.add(name, FactValues.keyType(job, name, columns.key().get(i)));
    }
    return new Shape(key, new StructType());
  }
}
