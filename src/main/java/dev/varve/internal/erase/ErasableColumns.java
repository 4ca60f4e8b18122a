package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.ledger.Definition;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Layout;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructField;

/** The columns that hold attributes' values, those that the job now ignores among them. */
public record ErasableColumns(Dimension dimension, Definition definition) {

  /**
   * The columns of the named attributes, or of all if none is named, in the table's order.
   *
   * @param former columns that the table may have lost, and its revisions have not
   */
  List<String> columns(List<String> attributes, List<String> former) {
    List<StructField> all = candidates();
    List<String> known =
        Stream.concat(all.stream().map(StructField::name), former.stream())
            .filter(it -> !dimension.keyAndLayout().contains(it))
            .map(this::attribute)
            .distinct()
            .toList();
    Set<String> scope = ColumnNames.setOf(dimension.job().scope());
    for (String name : attributes) {
      if (scope.contains(name)) {
        throw new InvalidJobException(
            "\"%s\" is in snapshots.scope, and without it no snapshot could close the member. Like the key, it stays."
                .formatted(name));
      }
      if (known.stream().noneMatch(name::equalsIgnoreCase)) {
        throw new InvalidJobException(
            """
            "%s" is not an attribute of %s. These can be erased, each with its previous or current \
            column: %s."""
                .formatted(name, dimension.job().name(), String.join(", ", known)));
      }
    }
    List<String> chosen =
        all.stream()
            .filter(
                it ->
                    attributes.isEmpty()
                        ? !onlyByName(it.name()) && !scope.contains(attribute(it))
                        : attributes.stream().anyMatch(attribute(it)::equalsIgnoreCase))
            .map(StructField::name)
            .toList();
    chosen.forEach(this::requireNullable);
    return chosen;
  }

  /** By column, true in the events of the erasures that blank it. */
  Map<String, Column> erasedByEvent() {
    Map<String, Column> erased = new LinkedHashMap<>();
    for (StructField field : candidates()) {
      erasedByEvent(field.name()).ifPresent(it -> erased.put(field.name(), it));
    }
    return erased;
  }

  /** The same for one column, which the table need not have any more. Empty if none blanks it. */
  Optional<Column> erasedByEvent(String column) {
    if (dimension.keyAndLayout().contains(column)) {
      return Optional.of(lit(true)).filter(any -> column.equalsIgnoreCase(Layout.HASH));
    }
    String name = attribute(column);
    return Optional.of(onlyByName(column) ? EventsTable.names(name) : EventsTable.erases(name));
  }

  /** All but those that are erased only by name. */
  public List<StructField> byDefault() {
    return candidates().stream().filter(it -> !onlyByName(it.name())).toList();
  }

  private List<StructField> candidates() {
    Set<String> others = dimension.keyAndLayout();
    return Arrays.stream(dimension.rows().schema().fields())
        .filter(field -> !others.contains(field.name()))
        .toList();
  }

  /** This is a hash of key and time, on which older facts may join. */
  private static boolean onlyByName(String column) {
    return column.equalsIgnoreCase("dbt_scd_id");
  }

  /** The attribute whose values a column holds. */
  public String attribute(StructField field) {
    return attribute(field.name());
  }

  private String attribute(String column) {
    return definition.companions().entrySet().stream()
        .filter(companion -> companion.getKey().equalsIgnoreCase(column))
        .map(Map.Entry::getValue)
        .findAny()
        .orElse(column);
  }

  public void requireNullable(String column) {
    if (!dimension.rows().schema().apply(column).nullable()) {
      throw new RefusedException(
          "The column %s of %s is NOT NULL, so it cannot be blanked. Drop that constraint, or name the other columns."
              .formatted(column, dimension.job().target().name()));
    }
  }
}
