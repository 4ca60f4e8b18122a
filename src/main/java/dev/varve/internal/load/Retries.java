package dev.varve.internal.load;

import dev.varve.internal.source.JobSources;
import dev.varve.model.ConflictException;
import dev.varve.model.RefusedException;
import dev.varve.model.VarveException;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Does work again when another writer came first, and digs known failures out of Spark's. */
public final class Retries {

  /** Every round has a winner, so this many loads at once all get through. */
  private static final int MOST = 8;

  private static final Pattern CONSTRAINT =
      Pattern.compile(
          "DELTA_(NOT_NULL_CONSTRAINT_VIOLATED|VIOLATE_CONSTRAINT.*|EXCEED_CHAR_VARCHAR_LIMIT)");

  /** Another writer took the version of a commit, or created a sibling in the catalog. */
  private static final Set<String> LOST_RACE =
      Set.of(
          "DELTA_MAX_COMMIT_RETRIES_EXCEEDED",
          "DELTA_TABLE_ALREADY_EXISTS",
          "TABLE_OR_VIEW_ALREADY_EXISTS");

  private Retries() {}

  /** Runs {@code work}, which must read the table's state afresh each time. */
  public static <T> T run(Supplier<T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        return work.get();
      } catch (Exception e) { // Scala throws checked exceptions without declaring them
        Optional<VarveException> known = explain(e);
        if (known.isEmpty()) {
          throw e;
        }
        if (!(known.get() instanceof ConflictException conflict)) {
          throw known.get();
        }
        if (attempt == MOST) {
          throw new ConflictException(
              "%s That happened %d times in a row. Run again when the table is quieter."
                  .formatted(conflict.getMessage(), MOST),
              conflict);
        }
      }
    }
  }

  private static Optional<VarveException> explain(Throwable failure) {
    for (Throwable cause : reasons(failure)) {
      if (cause instanceof SparkThrowable delta
          && CONSTRAINT.matcher(String.valueOf(delta.getErrorClass())).matches()) {
        return Optional.of(
            new RefusedException(
                "The table forbids a row that Varve has to write: %s Mend the source, or drop the constraint. Unknown and inferred members are rows of nulls."
                    .formatted(cause.getMessage()),
                cause));
      }
      if (cause instanceof VarveException known) {
        return Optional.of(known);
      }
      if (is(cause, "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION")) {
        String remedy =
            " If a first load was killed before the catalog had its table, delete that folder.";
        return Optional.of(new ConflictException(cause.getMessage() + remedy, cause));
      }
      if (isLostRace(cause)) {
        return Optional.of(new ConflictException("Another writer committed first.", cause));
      }
    }
    return JobSources.explain(failure).map(VarveException.class::cast);
  }

  /** A failure's causes, then what they suppressed: Spark so attaches a check at a task's end. */
  private static List<Throwable> reasons(Throwable failure) {
    List<Throwable> reasons = new ArrayList<>(ExceptionUtils.getThrowableList(failure));
    for (int i = 0; i < reasons.size(); i++) {
      for (Throwable suppressed : reasons.get(i).getSuppressed()) {
        List<Throwable> more = new ArrayList<>(ExceptionUtils.getThrowableList(suppressed));
        more.removeAll(reasons);
        reasons.addAll(more);
      }
    }
    return reasons;
  }

  private static boolean isLostRace(Throwable failure) {
    return failure instanceof ConcurrentModificationException
        || (failure instanceof SparkThrowable spark
            && LOST_RACE.contains(String.valueOf(spark.getErrorClass())))
        || is(failure, "DELTA_PATH_EXISTS");
  }

  private static boolean is(Throwable failure, String errorClass) {
    return failure instanceof AnalysisException
        && String.valueOf(failure.getMessage()).startsWith("[" + errorClass + "]");
  }
}
