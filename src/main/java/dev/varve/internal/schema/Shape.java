package dev.varve.internal.schema;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/**
 * The columns that describe a member, under their stored names. Every field is nullable.
 *
 * @param key the business key, in the job's order
 * @param attributes the other columns, without those of role {@code ignore}
 * @param provisional whether the attributes are still for a first load to decide
 * @param newFields the fields within the attributes that the table is yet to get
 * @param loose by name, the text columns that a load fills from CHAR or from numbers
 */
public record Shape(
    StructType key,
    StructType attributes,
    boolean provisional,
    Set<FieldPath> newFields,
    Map<String, LooseText> loose)
    implements Serializable {

  /** The shape of a dimension that has no table yet. */
  public static final Shape NONE = new Shape(new StructType(), new StructType(), true);

  public Shape {
    newFields = Set.copyOf(newFields);
    loose = Map.copyOf(loose);
  }

  public Shape(
      StructType key, StructType attributes, boolean provisional, Set<FieldPath> newFields) {
    this(key, attributes, provisional, newFields, Map.of());
  }

  public Shape(StructType key, StructType attributes, boolean provisional) {
    this(key, attributes, provisional, Set.of());
  }

  public Shape(StructType key, StructType attributes) {
    this(key, attributes, false);
  }

  public Shape with(Map<String, LooseText> loose) {
    return new Shape(key, attributes, provisional, newFields, loose);
  }

  /** Whether this is one of the attributes, or a field within one. */
  public boolean has(FieldPath field) {
    return Arrays.stream(attributes.fields())
        .anyMatch(it -> it.name().equalsIgnoreCase(field.column()) && field.isIn(it.dataType()));
  }

  /** The fields within the attributes, at every depth. */
  public List<FieldPath> fields() {
    return Arrays.stream(attributes.fields())
        .flatMap(it -> FieldPath.in(it.name(), it.dataType()).stream())
        .toList();
  }
}
