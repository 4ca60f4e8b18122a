package dev.varve.internal.join;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.spark.LoadCache;
import dev.varve.job.Job;
import dev.varve.model.Input;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A joined job and its inputs, each as it was at one moment. */
public final class Joining {
  private final Job job;
  private final List<String> unloaded;
  private final List<JoinInput> inputs;
  private final JoinCursor cursor;

  /** Opens the inputs. Until all of them have a table, it can only say {@link #unloaded}. */
  public Joining(SparkSession spark, Job job) {
    JoinInputs opened = new JoinInputs(spark, job);
    this.job = job;
    this.unloaded = opened.unloaded();
    this.inputs = unloaded.isEmpty() ? opened.resolve() : List.of();
    this.cursor = new JoinCursor(job, inputs);
  }

  /** The names of the inputs that have no table yet. */
  public List<String> unloaded() {
    return unloaded;
  }

  /** The inputs, as the ledger of the joined table is to record them. */
  public List<Input> cursor() {
    return cursor.present();
  }

  /** About how many rows the inputs have. */
  public long rows() {
    return inputs.stream().mapToLong(it -> it.state().history().lastKnownRows()).sum();
  }

  /** The timelines of the members that may have changed since the table's last load, if any has. */
  public Optional<Dataset<Row>> pending(DimensionState joined, LoadCache cache) {
    TouchedMembers touched =
        cursor
            .shownBy(joined)
            .map(versions -> TouchedMembers.since(versions, inputs, cache))
            .orElse(TouchedMembers.ALL);
    return touched.idle()
        ? Optional.empty()
        : Optional.of(new IntervalJoin(job, inputs, touched, cache).ranges(joined.dimension()));
  }

  /** Whether an input has an erasure that the table has not answered. */
  public boolean owesErasure(DimensionState joined) {
    return inputs.stream().anyMatch(it -> !JoinCursor.owed(joined, it).isEmpty());
  }

  /** What users must know about the answer. */
  public List<String> erasureWarnings(DimensionState joined) {
    return new JoinErasure(joined, inputs).warnings();
  }

  /** Answers the erasures, in a table that has been loaded from these inputs. */
  public LedgerEntry erase(DimensionState joined, LoadCache cache) {
    return new JoinErasure(joined, inputs).commit(cursor(), cache);
  }
}
