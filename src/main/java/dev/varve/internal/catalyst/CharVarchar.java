package dev.varve.internal.catalyst;

import java.util.Optional;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Spark shows CHAR and VARCHAR as strings, and keeps the true type in a field's metadata. */
public final class CharVarchar {

  private CharVarchar() {}

  /** The true type of a field, if it is or holds CHAR or VARCHAR. */
  public static Optional<DataType> rawType(StructField field) {
    var raw = CharVarcharUtils.getRawType(field.metadata());
    return raw.isDefined() ? Optional.of(raw.get()) : Optional.empty();
  }

  /** The metadata by which Spark knows that a field has this true type. */
  public static Metadata metadataOf(DataType raw) {
    StructType alone = new StructType().add("field", raw);
    return CharVarcharUtils.replaceCharVarcharWithStringInSchema(alone).apply(0).metadata();
  }
}
