package dev.varve.model;

import java.io.Serializable;
import org.apache.spark.sql.types.StructType;

/**
 * The columns that describe a member, under their stored names. Every field is nullable.
 *
 * @param key the business key, in the job's order
 * @param attributes the other columns, without those of role {@code ignore}
 * @param provisional whether the attributes are still for a first load to decide
 */
public record Shape(StructType key, StructType attributes, boolean provisional)
    implements Serializable {

  /** The shape of a dimension that has no table yet. */
  public static final Shape NONE = new Shape(new StructType(), new StructType(), true);

  public Shape(StructType key, StructType attributes) {
    this(key, attributes, false);
  }
}
