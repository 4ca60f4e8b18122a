package dev.varve.plan;

import dev.varve.job.Grain;
import dev.varve.model.Debut;
import dev.varve.model.Field;
import dev.varve.model.Shape;
import dev.varve.model.Stored;
import java.util.Map;
import java.util.Optional;

/**
 * When the loads that stand first observed each attribute and field. The table may have others: a
 * load that fails or is undone leaves behind what it added.
 *
 * @param loadId that of the load being planned
 */
record PastDebuts(Shape shape, Stored stored, long loadId) {

  Optional<Debut> of(Field field) {
    Debut column = stored.debuts().get(field.column());
    // With every load undone, the ledger still describes the table as the first one left it.
    if (column == null || (shape.provisional() && column.loadId() != Debut.ALWAYS.loadId())) {
      return Optional.empty();
    }
    Map<String, Debut> fields = column.fields();
    if (!field.isColumn() && fields != null) {
      return Optional.ofNullable(fields.get(field.pathText()));
    }
    return shape.newFields().contains(field)
        ? Optional.empty()
        : Optional.of(new Debut(column.at(), column.loadId()));
  }

  /** Whether {@link #of} only takes a field to be as old as its attribute. */
  boolean isAssumed(Field field) {
    Debut column = stored.debuts().get(field.column());
    return !field.isColumn() && column != null && column.fields() == null;
  }

  long addedInLoad(Field field) {
    return of(field).map(Debut::loadId).orElse(loadId);
  }

  /** The lowest tick if it was never observed. */
  long tick(Field field, Grain grain) {
    return of(field).map(it -> grain.tick(it.at())).orElse(Long.MIN_VALUE);
  }
}
