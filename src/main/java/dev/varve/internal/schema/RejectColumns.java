package dev.varve.internal.schema;

/** The columns of a DataFrame of quarantined rows. */
public final class RejectColumns {

  /** Struct of the shape's key, or null where it cannot be read. */
  public static final String KEY = SourceBatch.KEY;

  /** String: the file or table that the row came from. */
  public static final String SOURCE = "source";

  /** String: why the row was set aside. It may quote one of the row's values. */
  public static final String REASON = "reason";

  /** String: the row as it was read. */
  public static final String ROW = "row";

  /** The reason that replaces any other, along with the row, where the member is erased. */
  public static final String ERASED = "a row of an erased member";

  private RejectColumns() {}
}
