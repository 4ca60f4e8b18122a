package dev.varve.internal.plan.member;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.catalyst.NamedRow;
import dev.varve.internal.history.Values;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Plans rows that are sorted by key, with one member in memory at a time, and then gives their
 * tally.
 */
public final class PartitionPlanner implements Iterator<NamedRow> {

  private final Iterator<NamedRow> input;
  private final PlanContext context;
  private final Tally tally;
  private final PlannerOutput output;
  private @Nullable NamedRow ahead;
  private @Nullable Values keyAhead;
  private boolean tallied;

  private PartitionPlanner(
      int partition, Iterator<NamedRow> input, PlanContext context, StructType schema) {
    this.input = input;
    this.context = context;
    this.tally = context.emptyTally();
    this.output = new PlannerOutput(schema, partition, tally);
    advance();
  }

  /**
   * Turns rows of {@link PlannerInput}, with each member's together, into {@link PlannerOutput}.
   */
  public static Dataset<Row> plan(Dataset<Row> sorted, PlanContext context) {
    StructType schema = PlannerOutput.schema(context);
    return InternalRows.mapPartitions(
        sorted,
        schema,
        (partition, rows) -> new PartitionPlanner(partition, rows, context, schema));
  }

  @Override
  public boolean hasNext() {
    while (output.rows.isEmpty() && ahead != null) {
      planMember(keyAhead, ahead);
    }
    if (ahead == null && !tallied) {
      tallied = true;
      output.endPartition();
    }
    return !output.rows.isEmpty();
  }

  @Override
  public NamedRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return output.rows.remove();
  }

  private void planMember(@Nullable Values key, NamedRow first) {
    MemberPlanner member = new MemberPlanner(key, context, tally, output);
    NamedRow row = first;
    do {
      PlannerInput.deliver(row, context, member);
      row = advance();
    } while (row != null && key != null && keyAhead != null && key.storedAs(keyAhead));
    member.plan();
  }

  private @Nullable NamedRow advance() {
    ahead = input.hasNext() ? input.next() : null;
    keyAhead = ahead == null ? null : PlannerInput.key(ahead, context);
    return ahead;
  }
}
