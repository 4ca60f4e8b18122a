package dev.varve.internal.join;

import static dev.varve.internal.join.InputChanges.HASH;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.plan.compare.KeyFilter;
import dev.varve.internal.spark.LoadCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The members that a load recomputes. A few more than need it do no harm, so Bloom filters stand
 * for them, and pick their rows within the scans.
 *
 * @param test true of the hashes of their keys; empty if every member is recomputed
 * @param mayLackRows whether some of them may have no row in the base
 * @param idle whether the inputs show that no row has changed, and can do so cheaply again
 */
record TouchedMembers(Optional<UnaryOperator<Column>> test, boolean mayLackRows, boolean idle) {
  static final TouchedMembers ALL = new TouchedMembers(Optional.empty(), true, false);

  /** Those touched since the given version of each input. */
  static TouchedMembers since(List<Long> versions, List<JoinInput> inputs, LoadCache cache) {
    List<InputChanges> changes = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      Optional<InputChanges> known = InputChanges.since(versions.get(i), inputs.get(i));
      if (known.isEmpty()) {
        return ALL;
      }
      changes.add(known.get());
    }

    List<Dataset<Row>> members = new ArrayList<>();
    Column namesTouched = lit(false);
    boolean idle = changes.stream().noneMatch(InputChanges::compares);
    for (int i = 1; i < inputs.size(); i++) {
      MatchKey by = inputs.get(i).by();
      Dataset<Row> touched = changes.get(i).hashes(lit(false));
      if (by.equals(inputs.get(0).key())) {
        members.add(touched);
      } else {
        KeyFilter keys = KeyFilter.of(cache.cache(touched), col(HASH));
        namesTouched = namesTouched.or(keys.test(cache, by.hash()));
        idle &= keys.isEmpty();
      }
    }
    Dataset<Row> all = members.stream().reduce(changes.get(0).hashes(namesTouched), Dataset::union);
    KeyFilter keys = KeyFilter.of(cache.cache(all), col(HASH));
    return new TouchedMembers(
        Optional.of(hash -> keys.test(cache, hash)),
        changes.get(0).compares(),
        idle && keys.isEmpty());
  }

  Column has(Column hash) {
    return test.map(it -> it.apply(hash)).orElse(lit(true));
  }
}
