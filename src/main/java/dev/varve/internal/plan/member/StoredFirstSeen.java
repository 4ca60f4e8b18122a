package dev.varve.internal.plan.member;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.StoredDimension;
import java.util.Map;
import java.util.Optional;

/**
 * When the loads that stand first observed each attribute and field. The table may have others: a
 * load that fails or is undone leaves behind what it added.
 *
 * @param loadId that of the load being planned
 */
public record StoredFirstSeen(Shape shape, StoredDimension stored, long loadId) {

  public Optional<FirstSeen> of(FieldPath field) {
    FirstSeen column = stored.debuts().get(field.column());
    // With every load undone, the ledger still describes the table as the first one left it.
    if (column == null || (shape.provisional() && column.loadId() != FirstSeen.ALWAYS.loadId())) {
      return Optional.empty();
    }
    Map<String, FirstSeen> fields = column.fields();
    if (!field.isColumn() && fields != null) {
      return Optional.ofNullable(fields.get(field.pathText()));
    }
    return shape.newFields().contains(field)
        ? Optional.empty()
        : Optional.of(new FirstSeen(column.at(), column.loadId()));
  }

  /** Whether {@link #of} only takes a field to be as old as its attribute. */
  public boolean isAssumed(FieldPath field) {
    FirstSeen column = stored.debuts().get(field.column());
    return !field.isColumn() && column != null && column.fields() == null;
  }

  public long addedInLoad(FieldPath field) {
    return of(field).map(FirstSeen::loadId).orElse(loadId);
  }

  /** The lowest tick if it was never observed. */
  long tick(FieldPath field, Grain grain) {
    return of(field).map(it -> grain.tick(it.at())).orElse(Long.MIN_VALUE);
  }
}
