package dev.varve.internal.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;

/**
 * A column as a dimension had it at some time.
 *
 * @param id as in {@link ColumnLineage}
 * @param type in Spark's JSON
 */
public record PastColumn(
    @JsonProperty("id") String id,
    @JsonProperty("name") String name,
    @JsonProperty("type") String type) {

  public static PastColumn of(StructField field, Map<String, String> idsByName) {
    return new PastColumn(
        idsByName.getOrDefault(field.name(), field.name()),
        field.name(),
        field.dataType().asNullable().json());
  }

  public DataType dataType() {
    return DataType.fromJson(type);
  }

  /** Whether the one type can have been widened to the other. Else only the name is the same. */
  boolean isAkinTo(PastColumn other) {
    DataType one = dataType();
    DataType two = other.dataType();
    return one.getClass() == two.getClass()
        || (one instanceof NumericType && two instanceof NumericType)
        || (one instanceof DatetimeType && two instanceof DatetimeType);
  }
}
