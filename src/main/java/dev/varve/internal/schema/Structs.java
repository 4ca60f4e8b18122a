package dev.varve.internal.schema;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import org.apache.spark.sql.Column;

/** Struct columns that may have no fields, such as the attributes of a table of keys alone. */
public final class Structs {

  private Structs() {}

  public static Column of(Column... fields) {
    // Spark 3.5 cannot encode a row with an empty struct unless that column is nullable.
    return fields.length == 0 ? when(lit(0).equalTo(0), struct()) : struct(fields);
  }
}
