package dev.varve.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line of a dimension's ledger.
 *
 * @param loadId null for an undo, which issues none
 * @param asOf the newest as-of time among the inputs
 * @param skipped the files that were passed over
 * @param undone whether a later undo or RESTORE took it back
 */
public record PastLoad(
    @Nullable Long loadId,
    Action action,
    Instant committedAt,
    long deltaVersion,
    @Nullable Instant asOf,
    List<Input> inputs,
    List<Input> skipped,
    Counts counts,
    Map<String, Long> changesByColumn,
    boolean undone) {

  /** What was done to the dimension. */
  public enum Action {
    @JsonProperty("LOAD")
    LOAD,
    @JsonProperty("ADOPT")
    ADOPT,
    @JsonProperty("INFER")
    INFER,
    @JsonProperty("ERASE")
    ERASE,
    @JsonProperty("UNDO")
    UNDO
  }
}
