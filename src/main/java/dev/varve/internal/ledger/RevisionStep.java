package dev.varve.internal.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * The way from one state of a dimension to the next: a load, or whatever else was committed between
 * two loads. Its rows in the {@link RevisionsTable} lead back again.
 *
 * @param previous the attempt of the step that led to the earlier state, if one was recorded
 * @param entry the attempt of the newest load in the later state, without which it does not count
 * @param version the table's version in the later state
 * @param since when the earlier state began
 * @param until when it ended
 * @param settled when the later state began, which is later still if several commits lie between
 * @param highestKey no row of the earlier state, or of any before it, has a higher surrogate key
 * @param irregular whether this step or an earlier one changed rows other than by a load
 * @param columns those of the earlier state
 */
public record RevisionStep(
    @JsonProperty("attempt") String attempt,
    @JsonProperty("previous") @Nullable String previous,
    @JsonProperty("entry") String entry,
    @JsonProperty("generation") int generation,
    @JsonProperty("version") long version,
    @JsonProperty("since") Instant since,
    @JsonProperty("until") Instant until,
    @JsonProperty("settled") Instant settled,
    @JsonProperty("highest_key") long highestKey,
    @JsonProperty("irregular") boolean irregular,
    @JsonProperty("columns") List<PastColumn> columns) {
  static final String PREFIX = "{\"attempt\":";

  static RevisionStep parse(String json) {
    return Uncheck.get(() -> LedgerEntry.JSON.readValue(json, RevisionStep.class));
  }

  String toJson() {
    return LedgerEntry.JSON.valueToTree(this).toString();
  }

  boolean isLoad() {
    return attempt.equals(entry);
  }

  /** The same as the step of a load, which counts only if its own attempt commits. */
  public RevisionStep ofLoad() {
    return with(attempt, version, until, settled, irregular);
  }

  /** The same as a step in which an undo or another writer changed rows. */
  public RevisionStep ofOtherWrites() {
    return with(entry, version, until, settled, true);
  }

  /** A load's step is written ahead of its commit, and learns the version and the time from it. */
  RevisionStep completedBy(LedgerEntry load) {
    return with(entry, load.deltaVersion(), load.committedAt(), load.committedAt(), irregular);
  }

  private RevisionStep with(
      String entry, long version, Instant until, Instant settled, boolean irregular) {
    return new RevisionStep(
        attempt,
        previous,
        entry,
        generation,
        version,
        since,
        until,
        settled,
        highestKey,
        irregular,
        columns);
  }
}
