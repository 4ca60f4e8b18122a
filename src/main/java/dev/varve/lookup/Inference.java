package dev.varve.lookup;

import dev.varve.job.Job;
import dev.varve.ledger.Definition;
import dev.varve.ledger.State;
import dev.varve.ledger.Work;
import dev.varve.model.PastLoad;
import dev.varve.model.Shape;
import dev.varve.model.Stored;
import dev.varve.plan.Plan;
import dev.varve.plan.Planner;
import dev.varve.source.FactValues;
import dev.varve.table.Dimension;
import dev.varve.table.UnsetFlags;
import dev.varve.table.Writer;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Gives the members that only facts have named a placeholder each, in one commit. */
record Inference(Job job, State state, Dataset<Row> facts, FactColumns columns) {

  /** Returns how many placeholders it inserted. */
  long execute() {
    Shape shape = state.dimension().isPresent() ? state.shape() : shapeOfFacts();
    Stored stored = state.stored(shape, state.totals()).withVersions(any -> known(shape));
    Dataset<Row> members = Probe.of(job, facts, columns, shape.key()).members(shape.key());
    try (Planner planner =
        new Planner(state.table().spark(), job, stored, state.ledger().nextLoadId())) {
      Plan plan = planner.placeholders(members, shape);
      if (plan.changes().inserts() > 0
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

  private void commit(Plan plan, Stored stored) {
    Work work =
        new Work(
            PastLoad.Action.INFER,
            List.of(),
            List.of(),
            plan.counts(),
            plan.changesByColumn(),
            null,
            plan.totals(),
            Definition.of(job, plan.debuts(), state.definition()));
    Writer writer =
        new Writer(state.table(), job, state.dimension(), true, state.ledger().isAdopted());
    writer.checkRoom(plan.changes(), plan.totals().highestKey());
    state
        .ledger()
        .commit(
            work,
            attempt ->
                writer.write(plan.changes(), stored.totals().rows(), attempt.stamp(), () -> {}));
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
