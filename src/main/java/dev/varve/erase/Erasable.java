package dev.varve.erase;

import dev.varve.ledger.Definition;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import dev.varve.table.Dimension;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.types.StructField;

/** The columns that hold attributes' values, those that the job now ignores among them. */
record Erasable(Dimension dimension, Definition definition) {

  /** The columns of the named attributes, or of all if none is named, in the table's order. */
  List<String> columns(List<String> attributes) {
    Set<String> others = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    others.addAll(dimension.job().key());
    others.addAll(dimension.job().reservedColumns());
    if (attributes.isEmpty()) {
      others.add("dbt_scd_id"); // a hash of key and time, on which older facts may join
    }
    List<StructField> all =
        Arrays.stream(dimension.rows().schema().fields())
            .filter(field -> !others.contains(field.name()))
            .toList();
    List<String> known = all.stream().map(this::attribute).distinct().toList();
    for (String name : attributes) {
      if (known.stream().noneMatch(name::equalsIgnoreCase)) {
        throw new InvalidJobException(
            """
            "%s" is not an attribute of %s. These can be erased, each with its previous or current \
            column: %s."""
                .formatted(name, dimension.job().name(), String.join(", ", known)));
      }
    }
    List<StructField> chosen =
        all.stream()
            .filter(
                it ->
                    attributes.isEmpty()
                        || attributes.stream().anyMatch(attribute(it)::equalsIgnoreCase))
            .toList();
    chosen.forEach(this::requireNullable);
    return chosen.stream().map(StructField::name).toList();
  }

  /** The attribute whose values a column holds. */
  private String attribute(StructField field) {
    return definition.companions().entrySet().stream()
        .filter(companion -> companion.getKey().equalsIgnoreCase(field.name()))
        .map(Map.Entry::getValue)
        .findAny()
        .orElse(field.name());
  }

  private void requireNullable(StructField field) {
    if (!field.nullable()) {
      throw new RefusedException(
          "The column %s of %s is NOT NULL, so it cannot be blanked. Drop that constraint, or name the other columns."
              .formatted(field.name(), dimension.job().target().name()));
    }
  }
}
