package dev.varve.internal.plan.compare;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.map_entries;
import static org.apache.spark.sql.functions.size;
import static org.apache.spark.sql.functions.sort_array;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.job.DimensionType;
import dev.varve.job.Job;
import dev.varve.job.Role;
import dev.varve.model.Input;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The hashes of a row of observations or versions. They only pick the members to look at: the
 * columns themselves decide whether anything changed.
 *
 * @param key of the business key
 * @param values of every attribute whose change calls for something to be done
 */
public record Hashes(Column key, Column values) {

  private static final Set<DataType> INTEGERS =
      Set.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

  public static Hashes of(Job job, Shape shape) {
    List<StructField> attributes = new ArrayList<>(Arrays.asList(shape.attributes().fields()));
    attributes.sort(Comparator.comparing(StructField::name));

    // The definition seeds the hash, so no stored hash can match under another set of columns.
    StringBuilder definition = new StringBuilder();
    List<Column> parts = new ArrayList<>();
    for (StructField field : attributes) {
      Role role = job.role(field.name());
      boolean compared = role != Role.KEEP_FIRST || job.type() == DimensionType.STATIC;
      DataType type = INTEGERS.contains(field.dataType()) ? DataTypes.LongType : field.dataType();
      // Format 1 hashed a variant's plain text, and such a hash must match no JSON.
      String hashedAs = type.sql().replace("VARIANT", "JSON");
      definition.append(
          List.of(field.name().toLowerCase(Locale.ROOT), hashedAs, compared, role == Role.HYBRID));
      // Timelines compare whole histories, which every role shapes in its own way.
      definition.append(job.source(Input.Kind.TIMELINES) == null ? "" : role.label());
      if (compared) {
        parts.addAll(tagged(col(SourceBatch.VALUES).getField(field.name()), field.dataType()));
      }
    }
    parts.add(0, lit(definition.toString().hashCode()));
    return new Hashes(ofStruct(col(SourceBatch.KEY), shape.key()), hash(parts));
  }

  /** Equal where the structs are, whatever the names of their fields. */
  public static Column ofStruct(Column struct, StructType type) {
    List<Column> parts = new ArrayList<>();
    for (StructField field : type.fields()) {
      parts.addAll(tagged(struct.getField(field.name()), field.dataType()));
    }
    return hash(parts);
  }

  /** xxhash64 skips nulls, so without the tag (null, x) would equal (x, null). */
  private static List<Column> tagged(Column value, DataType type) {
    return List.of(value.isNull(), canonical(value, type));
  }

  /** A form of the value that is equal exactly when the values are, and that Spark can hash. */
  private static Column canonical(Column value, DataType type) {
    if (type instanceof StructType struct) {
      return ofStruct(value, struct);
    } else if (type instanceof ArrayType array) {
      return ofElements(value, transform(value, item -> hash(tagged(item, array.elementType()))));
    } else if (type instanceof MapType map) {
      StructType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
      return ofElements(value, sort_array(transform(map_entries(value), e -> ofStruct(e, entry))));
    } else if (type.typeName().equals("variant")) {
      return to_json(value); // as plain text, "1" and 1 would be alike
    }
    return INTEGERS.contains(type) ? value.cast(DataTypes.LongType) : value;
  }

  private static Column ofElements(Column collection, Column hashes) {
    return when(collection.isNotNull(), xxhash64(size(collection), hashes));
  }

  private static Column hash(List<Column> parts) {
    return xxhash64(parts.toArray(Column[]::new));
  }
}
