package dev.varve.model;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * What a load did. Each observation is counted once, so a backfill reports the sums of what its
 * snapshots would have done one at a time. A member's timeline is one observation.
 *
 * @param added members seen for the first time
 * @param changed observations that opened a version
 * @param overwritten observations that changed values in place
 * @param closed members deleted, or absent from a snapshot
 * @param returned members that came back
 * @param moved members whose past changed, so that facts may need other keys
 * @param quarantined rows set aside
 * @param held ranges that start after the as-of, and so are not in the table yet
 */
public record Counts(
    @JsonProperty("rows_read") long rowsRead,
    @JsonProperty("added") long added,
    @JsonProperty("changed") long changed,
    @JsonProperty("overwritten") long overwritten,
    @JsonProperty("closed") long closed,
    @JsonProperty("returned") long returned,
    @JsonProperty("unchanged") long unchanged,
    @JsonProperty("moved") long moved,
    @JsonProperty("quarantined") long quarantined,
    @JsonProperty("held") long held) {

  public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Whether the load found nothing to do. */
  public boolean quiet() {
    return added + changed + overwritten + closed + returned + moved + quarantined == 0;
  }
}
