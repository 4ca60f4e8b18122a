package dev.varve.model;

/**
 * What a load did. Each observation is counted once, so a backfill reports the sums of what its
 * snapshots would have done one at a time.
 *
 * @param added members seen for the first time
 * @param changed observations that opened a version
 * @param overwritten observations that changed values in place
 * @param closed members deleted, or absent from a snapshot
 * @param returned members that came back
 * @param moved members whose past changed, so that facts may need other keys
 * @param quarantined rows set aside
 */
public record Counts(
    long rowsRead,
    long added,
    long changed,
    long overwritten,
    long closed,
    long returned,
    long unchanged,
    long moved,
    long quarantined) {

  public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Whether the load found nothing to do. */
  public boolean quiet() {
    return added + changed + overwritten + closed + returned + moved + quarantined == 0;
  }
}
