package dev.varve.plan;

import dev.varve.plan.history.Values;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Plans rows that are sorted by key, with one member in memory at a time. */
final class PartitionPlanner implements Iterator<Row> {

  private final Iterator<Row> input;
  private final Brief brief;
  private final Tally tally;
  private final Deque<Row> output = new ArrayDeque<>();
  private @Nullable Row ahead;

  PartitionPlanner(Iterator<Row> input, Brief brief, Tally tally) {
    this.input = input;
    this.brief = brief;
    this.tally = tally;
    advance();
  }

  @Override
  public boolean hasNext() {
    while (output.isEmpty() && ahead != null) {
      planMemberOf(ahead);
    }
    return !output.isEmpty();
  }

  @Override
  public Row next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return output.remove();
  }

  private void planMemberOf(Row first) {
    @Nullable Row key = first.getStruct(0);
    MemberPlanner member = new MemberPlanner(key, brief, tally, output::add);
    Row row = first;
    do {
      if (!row.isNullAt(1)) {
        member.add(Wire.sighting(row.getStruct(1), brief));
      } else if (!row.isNullAt(2)) {
        member.add(Wire.storedRow(row.getStruct(2), brief));
      } else {
        member.add(Wire.event(row.getStruct(3)));
      }
      row = advance();
    } while (row != null && key != null && Values.same(key, row.getStruct(0)));
    member.plan();
  }

  private @Nullable Row advance() {
    ahead = input.hasNext() ? input.next() : null;
    return ahead;
  }
}
