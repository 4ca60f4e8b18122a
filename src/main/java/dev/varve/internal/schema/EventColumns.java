package dev.varve.internal.schema;

/**
 * The columns of a DataFrame of events: what is known of single members' past, beyond what their
 * versions show. An event never holds an attribute's value.
 */
public final class EventColumns {

  /** Struct of the shape's key. */
  public static final String KEY = SourceBatch.KEY;

  /** String: the name of a {@link Kind}. */
  public static final String KIND = "kind";

  /** Timestamp: the effective time of a change, or the as-of of a snapshot. */
  public static final String AT = "at";

  /**
   * Array of strings: a change's order, a row's own time, a held start and end, or the columns
   * erased, where none means all.
   */
  public static final String DETAIL = "detail";

  /**
   * Array of strings: the attributes that a change marked as not sent, or that an erasure of all
   * spared. Null if none.
   */
  public static final String UNSENT = SourceBatch.UNSENT;

  /** The same for those that it had no field for. */
  public static final String LEFT_OUT = SourceBatch.LEFT_OUT;

  /** String: the file that a change came from, or null if that is not known. */
  public static final String FILE = SourceBatch.FILE;

  /** Long: the load that recorded the event. */
  public static final String LOAD_ID = "load_id";

  /** What happened to the member. */
  public enum Kind {
    UPSERT,
    DELETE,
    /** The snapshot at this time did not observe it. */
    QUARANTINED,
    /** What the scoped snapshots at this time made of it, where its versions suggest otherwise. */
    LISTED,
    CLOSED,
    PASSED,
    /** Under {@code deletes: ignore}: the snapshots from this time on do not list it. */
    MISSING,
    /** They do again. */
    FOUND,
    /** Its row in the snapshot at this time had a new time of its own. */
    OWN_TIME,
    /** Its timeline, in this file, has a start or an end that is held until this time. */
    HELD,
    MOVED,
    /** The member's first version, which starts at this time, took the place of a placeholder. */
    FILLED_IN,
    ERASED
  }

  private EventColumns() {}
}
