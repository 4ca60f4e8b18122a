package dev.varve.internal.plan.member;

import dev.varve.internal.catalyst.SqlValue;
import dev.varve.internal.history.Partial;
import dev.varve.internal.plan.member.GainedFields.Gained;
import java.util.List;
import java.util.function.Predicate;

/** A cell that knows which of its column's gained fields were not observed. They are null in it. */
final class PartialCell extends SqlValue implements Partial {

  private final List<Gained> gained;
  private final List<Gained> unknown;

  private PartialCell(SqlValue cell, List<Gained> gained, List<Gained> unknown) {
    super(cell);
    this.gained = gained;
    this.unknown = unknown;
  }

  /** A value shows that its field was observed, whatever {@code unobserved} says. */
  static PartialCell of(SqlValue cell, List<Gained> gained, Predicate<Gained> unobserved) {
    List<Gained> unknown =
        gained.stream()
            .filter(unobserved)
            .filter(it -> without(cell, List.of(it)).equals(cell))
            .toList();
    return new PartialCell(cell, gained, unknown);
  }

  @Override
  public boolean isWhole() {
    return unknown.isEmpty();
  }

  @Override
  public boolean contradicts(Partial other) {
    PartialCell that = (PartialCell) other;
    return !without(this, that.unknown).equals(without(that, unknown));
  }

  @Override
  public boolean filledBy(Partial other) {
    List<Gained> left = ((PartialCell) other).unknown;
    return left.size() < unknown.size() && unknown.containsAll(left) && !contradicts(other);
  }

  @Override
  public List<Long> debuts() {
    return gained.stream().map(Gained::debutTick).toList();
  }

  @Override
  public Partial before(long debut) {
    List<Gained> later =
        gained.stream().filter(it -> it.debutTick() == debut || unknown.contains(it)).toList();
    return new PartialCell(without(this, later), gained, later);
  }

  private static SqlValue without(SqlValue cell, List<Gained> fields) {
    SqlValue rest = cell;
    for (Gained it : fields) {
      rest = rest.without(it.field());
    }
    return rest;
  }
}
