package dev.varve.internal.plan.member;

import dev.varve.internal.history.Values;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Plans rows that are sorted by key, with one member in memory at a time, and then gives their
 * tally.
 */
public final class PartitionPlanner implements Iterator<InternalRow> {

  private final int partition;
  private final Iterator<InternalRow> input;
  private final PlanContext brief;
  private final Tally tally;
  private final Deque<InternalRow> output = new ArrayDeque<>();
  private @Nullable InternalRow ahead;
  private @Nullable Values keyAhead;
  private boolean tallied;

  public PartitionPlanner(int partition, Iterator<InternalRow> input, PlanContext brief) {
    this.partition = partition;
    this.input = input;
    this.brief = brief;
    this.tally = brief.emptyTally();
    advance();
  }

  @Override
  public boolean hasNext() {
    while (output.isEmpty() && ahead != null) {
      planMember(keyAhead, ahead);
    }
    if (ahead == null && !tallied) {
      tallied = true;
      output.add(PlannerOutput.tally(tally));
    }
    return !output.isEmpty();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return output.remove();
  }

  private void planMember(@Nullable Values key, InternalRow first) {
    MemberPlanner member = new MemberPlanner(key, partition, brief, tally, output::add);
    InternalRow row = first;
    do {
      PlannerInput.deliver(row, brief, member);
      row = advance();
    } while (row != null && key != null && keyAhead != null && key.storedAs(keyAhead));
    member.plan();
  }

  private @Nullable InternalRow advance() {
    ahead = input.hasNext() ? input.next().copy() : null;
    keyAhead = ahead == null ? null : PlannerInput.key(ahead, brief);
    return ahead;
  }
}
