package dev.varve.internal.plan.member;

import dev.varve.internal.catalyst.SqlValue;
import dev.varve.internal.history.Values;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.Shape;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The fields that came after their attribute. Like a new column, such a field is unknown rather
 * than null in whatever is older than it, so that its first value opens no version.
 *
 * @param byColumn by the position of the attribute
 */
public record GainedFields(Map<Integer, List<Gained>> byColumn) implements Serializable {

  public static final GainedFields NONE = new GainedFields(Map.of());

  /**
   * One such field.
   *
   * @param debutTick when earlier loads first saw it, or the lowest tick if never
   * @param knownFrom the same as a time, or the highest if never
   * @param offeredFrom the as-of of this load's first extract that has it, or the highest time
   */
  record Gained(
      FieldPath field, long addedInLoad, long debutTick, Instant knownFrom, Instant offeredFrom)
      implements Serializable {}

  static GainedFields of(
      Shape shape, List<Extract> extracts, StoredFirstSeen firstSeen, Grain grain) {
    Map<Integer, List<Gained>> byColumn = new HashMap<>();
    for (FieldPath field : shape.fields()) {
      Instant offeredFrom =
          extracts.stream()
              .filter(it -> it.has(field))
              .map(Extract::asOf)
              .min(Comparator.naturalOrder())
              .orElse(Instant.MAX);
      FirstSeen debut = firstSeen.of(field).orElse(null);
      boolean cameWithColumn =
          firstSeen.of(field).equals(firstSeen.of(FieldPath.of(field.column())))
              && extracts.stream().allMatch(it -> it.has(field));
      boolean observed = debut != null || !offeredFrom.equals(Instant.MAX);
      if (observed && !cameWithColumn) {
        byColumn
            .computeIfAbsent(shape.attributes().fieldIndex(field.column()), it -> new ArrayList<>())
            .add(
                new Gained(
                    field,
                    firstSeen.addedInLoad(field),
                    firstSeen.tick(field, grain),
                    debut == null ? Instant.MAX : debut.at(),
                    offeredFrom));
      }
    }
    return new GainedFields(byColumn);
  }

  /** An observation's values. Once a field has appeared, JSON that leaves it out says null. */
  Values observed(Values values, Extract extract, Instant at) {
    return mark(
        values,
        it ->
            extract.omits(it.field())
                || (!extract.has(it.field())
                    && at.isBefore(it.knownFrom())
                    && extract.asOf().isBefore(it.offeredFrom())));
  }

  /** The values of a row that a load wrote, and that was last seen before a tick. */
  Values stored(Values values, long loadId, long lastSeenBefore) {
    return mark(values, it -> loadId < it.addedInLoad() || lastSeenBefore <= it.debutTick());
  }

  private Values mark(Values values, Predicate<Gained> unobserved) {
    Values marked = values;
    for (Map.Entry<Integer, List<Gained>> column : byColumn.entrySet()) {
      if (values.get(column.getKey()) instanceof SqlValue cell) {
        marked = marked.with(column.getKey(), PartialCell.of(cell, column.getValue(), unobserved));
      }
    }
    return marked;
  }
}
