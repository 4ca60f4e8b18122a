package dev.varve.internal.table;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.ReservedNames;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The statements that let a table hold a change set. MERGE would round a wider value to fit, so
 * columns are widened, and structs given their new fields, beforehand. Delta offers this in SQL
 * only.
 */
final class SchemaChange {

  private static final String WIDENING = "delta.enableTypeWidening";

  /** Delta turns these features on for a new table that needs them, but not for a new column. */
  private static final Map<String, String> FEATURES =
      Map.of("timestamp_ntz", "timestampNtz", "variant", "variantType");

  private final DeltaStore table;
  private final Set<String> features = new TreeSet<>();
  private final List<String> added = new ArrayList<>();
  private final List<String> widened = new ArrayList<>();

  /** The stored columns that hold those, in their wider types. */
  private final List<StructField> wider = new ArrayList<>();

  private final List<String> newColumns = new ArrayList<>();
  private final LengthLimits limits;
  private final TableRewrite rewrite;
  private boolean needsRewrite;

  /** Columns named in {@code asStored} keep their type, as another tool may have chosen it. */
  SchemaChange(
      DeltaStore table, StructType stored, StructType needed, Collection<String> asStored) {
    this.table = table;
    this.limits = new LengthLimits(table, stored, needed);
    this.rewrite = new TableRewrite(table);
    for (StructField field : needed.fields()) {
      Optional<StructField> known = ColumnNames.find(stored, field.name());
      if (known.isEmpty()) {
        newColumns.add(field.name());
        add(ColumnNames.quote(field.name()), field.dataType());
      } else if (!asStored.contains(field.name())) {
        StructField had = known.get();
        int before = widened.size();
        DataType type = widen(ColumnNames.quote(had.name()), had.dataType(), field.dataType());
        if (widened.size() > before) {
          wider.add(new StructField(had.name(), type, true, had.metadata()));
        }
      }
    }
  }

  private void add(String path, DataType type) {
    added.add(path + " " + type.sql());
    features.addAll(featuresFor(type));
  }

  private static List<String> featuresFor(DataType type) {
    return FEATURES.entrySet().stream()
        .filter(it -> type.existsRecursively(part -> part.typeName().equals(it.getKey())))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** The properties that let a table take new columns of these types. */
  static Map<String, String> enabling(List<DataType> types) {
    return supporting(types.stream().flatMap(it -> featuresFor(it).stream()).collect(toSet()));
  }

  private static Map<String, String> supporting(Set<String> features) {
    return features.stream().collect(toMap(it -> "delta.feature." + it, it -> "supported"));
  }

  /** Notes what a part of a column needs, and returns its wider type, without any new field. */
  private DataType widen(String path, DataType from, DataType to) {
    if (from instanceof StructType narrow && to instanceof StructType wide) {
      StructField[] fields = narrow.fields().clone();
      for (StructField field : wide.fields()) {
        String inner = path + "." + ColumnNames.quote(field.name());
        StructField had = ColumnNames.find(narrow, field.name()).orElse(null);
        if (had == null) {
          add(inner, field.dataType());
        } else {
          DataType type = widen(inner, had.dataType(), field.dataType());
          fields[narrow.fieldIndex(had.name())] =
              new StructField(had.name(), type, true, had.metadata());
        }
      }
      return new StructType(fields);
    }
    if (from instanceof ArrayType narrow && to instanceof ArrayType wide) {
      return DataTypes.createArrayType(
          widen(path + ".element", narrow.elementType(), wide.elementType()));
    }
    if (from instanceof MapType narrow && to instanceof MapType wide) {
      return DataTypes.createMapType(
          widen(path + ".key", narrow.keyType(), wide.keyType()),
          widen(path + ".value", narrow.valueType(), wide.valueType()));
    }
    if (from.equals(to) || (from instanceof StringType && to instanceof StringType)) {
      return from; // Text keeps the collation that it has.
    }
    widened.add(path + " TYPE " + to.sql());
    needsRewrite |= rewrite.isNeeded(to);
    return to;
  }

  /** Refuses what the table forbids, and new features in one whose readers Varve does not know. */
  void check(boolean adopted) {
    List<String> taken = newColumns.isEmpty() ? List.of() : takenNames();
    if (!taken.isEmpty()) {
      throw new RefusedException(
          """
          Delta needs the name %s for a column of its own in %s. Store it under another with \
          `rename`, or give it the role ignore."""
              .formatted(String.join(" and ", taken), table.name()));
    }
    if (widened.isEmpty() && (features.isEmpty() || !adopted)) {
      return;
    }
    if (needsRewrite) {
      requireRewritable(adopted);
    }
    String widening = table.properties().getOrDefault(WIDENING, Boolean.toString(!adopted));
    if (!widened.isEmpty() && !Boolean.parseBoolean(widening)) {
      throw new RefusedException(
          """
          The source needs wider columns (%s), but %s does not have %s = true. Turn it on if the \
          table's readers support it, or keep the stored types by naming them under `types`."""
              .formatted(String.join(", ", widened), table.name(), WIDENING));
    }
    Row detail = table.detail();
    List<String> has = detail.getList(detail.fieldIndex("tableFeatures"));
    if (adopted && !has.containsAll(features)) {
      throw new RefusedException(
          """
          The new columns (%s) need the Delta features %s, which %s lacks. Add them if its readers \
          support them, or give the columns other `types`."""
              .formatted(String.join(", ", added), features, table.name()));
    }
  }

  /** An adopted table may have constraints and generated columns, which a rewrite would drop. */
  private void requireRewritable(boolean adopted) {
    Optional<String> obstacle =
        adopted
            ? Optional.of(
                "which Varve does to no adopted table. Do so yourself: " + TableRewrite.BY_HAND)
            : rewrite
                .obstacle()
                .map(
                    "which cannot be done with %s. See \"Spark 3.5\" in docs/clusters.md"
                        ::formatted);
    if (obstacle.isPresent()) {
      throw new RefusedException(
          """
          The source needs wider columns (%s). On Spark 3.5 that takes a rewrite of %s, %s. Or \
          keep the stored types by naming them under `types`."""
              .formatted(String.join(", ", widened), table.name(), obstacle.get()));
    }
  }

  /** A column called _metadata would make the table's deletion vectors unreadable. */
  private List<String> takenNames() {
    Map<String, String> properties = table.properties();
    List<String> taken = ReservedNames.taken(newColumns, properties);
    boolean vectors = ReservedNames.isOn(properties, TableProperties.DELETION_VECTORS);
    return newColumns.stream()
        .filter(it -> taken.contains(it) || (vectors && it.equalsIgnoreCase("_metadata")))
        .toList();
  }

  /** Changes the table, which is at a version, and returns the one that it must be at then. */
  long apply(long version, boolean adopted) {
    // The limits of an adopted table are its owner's.
    long reached = adopted ? version : limits.lift(version);
    List<String> clauses = new ArrayList<>();
    if (needsRewrite) {
      rewrite.run(reached++, wider);
    } else if (!widened.isEmpty()) {
      if (!table.properties().containsKey(WIDENING)) {
        clauses.add(DeltaStore.setting(Map.of(WIDENING, "true")));
      }
      widened.forEach(column -> clauses.add("ALTER COLUMN " + column));
    }
    if (!features.isEmpty()) {
      clauses.add(DeltaStore.setting(supporting(features)));
    }
    if (!added.isEmpty()) {
      clauses.add("ADD COLUMNS (" + String.join(", ", added) + ")");
    }
    CommitTag.onSchemaChange(table.spark(), () -> clauses.forEach(table::alter));
    return reached + clauses.size();
  }
}
