package dev.varve.internal.join;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.sum;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** The members of one input whose rows may differ from those of an earlier version. */
final class InputChanges {
  /** Long: the hash of a member's key. */
  static final String HASH = "_varve_hash";

  private static final String ROW = "_varve_row";
  private static final String SIGN = "_varve_sign";

  private final JoinInput input;
  private final Column written;
  private final Optional<Dataset<Row>> before;

  private InputChanges(JoinInput input, Column written, Optional<Dataset<Row>> before) {
    this.input = input;
    this.written = written;
    this.before = before;
  }

  /** Empty if only that version could tell, and it is gone. */
  static Optional<InputChanges> since(long version, JoinInput input) {
    DimensionState state = input.state();
    List<LedgerEntry> commits = state.history().commitsAfter(version);
    if (state.ledger().isOnlyWriterAfter(version)
        && commits.stream().allMatch(it -> leavesItsId(it, input))) {
      Column written =
          commits.isEmpty() ? lit(false) : col(Layout.LOAD_ID).geq(commits.get(0).loadId());
      return Optional.of(new InputChanges(input, written, Optional.empty()));
    }
    return state
        .table()
        .readIfKept(version)
        .map(it -> new InputChanges(input, lit(false), Optional.of(it)));
  }

  /** Whether all the rows that a commit changed now have its load id, or a later one. */
  private static boolean leavesItsId(LedgerEntry commit, JoinInput input) {
    return input.dimension().has(Layout.LOAD_ID)
        && switch (commit.action()) {
          case LOAD ->
              input.job().deletes() != Job.Deletes.REMOVE
                  || commit.toPastLoad(false).counts().quiet();
          case INFER -> true;
          default -> false;
        };
  }

  /** Whether two versions are compared, in which case a member may have left no row. */
  boolean compares() {
    return before.isPresent();
  }

  /** Their hashes, and those of the members with a row that meets a condition. Some repeat. */
  Dataset<Row> hashes(Column alsoWhere) {
    Dataset<Row> found =
        input.dimension().rows().where(written.or(alsoWhere)).select(input.key().hash().as(HASH));
    return before.map(this::differing).map(found::union).orElse(found);
  }

  private Dataset<Row> differing(Dataset<Row> old) {
    return digests(old, -1)
        .union(digests(input.dimension().rows(), 1))
        .groupBy(HASH, ROW)
        .agg(sum(SIGN).as(SIGN))
        .where(col(SIGN).notEqual(0))
        .select(HASH);
  }

  /** Of the columns themselves, since another writer leaves the stored hash as it was. */
  private Dataset<Row> digests(Dataset<Row> rows, int sign) {
    LayoutCodec codec = new LayoutCodec(input.job(), rows.schema());
    List<Column> parts =
        new ArrayList<>(
            List.of(
                codec.start(), codec.end(), codec.deleted(), codec.inferred(), codec.inherited()));
    input.columns().values().forEach(it -> parts.add(column(it)));
    Column row =
        struct(
            IntStream.range(0, parts.size())
                .mapToObj(i -> parts.get(i).as("part" + i))
                .toArray(Column[]::new));
    StructType type = (StructType) rows.select(row).schema().fields()[0].dataType();
    return rows.where(codec.isMember())
        .select(
            input.key().hash().as(HASH), Hashes.ofStruct(row, type).as(ROW), lit(sign).as(SIGN));
  }
}
