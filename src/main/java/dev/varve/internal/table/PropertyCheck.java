package dev.varve.internal.table;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.text.ColumnNames;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Holds a table to its job's {@code target.properties}. Varve cannot tell which of the two was
 * changed on purpose, and a property may lock readers out or let files expire, so it sets none.
 */
public final class PropertyCheck {

  private static final String CONSTRAINT = "delta.constraints.";

  /** These steer the creation of a table, and are not kept as its properties. */
  private static final Set<String> NOT_KEPT =
      ColumnNames.setOf(
          List.of("owner", "provider", "location", "external", "delta.ignoreProtocolDefaults"));

  private PropertyCheck() {}

  /** Refuses an existing table that lacks one of the properties, with the statement to run. */
  public static void require(DeltaStore table) {
    Map<String, String> unmet = new TreeMap<>(table.target().properties());
    unmet.keySet().removeIf(name -> NOT_KEPT.contains(name) || name.startsWith("option."));
    if (!unmet.isEmpty()) {
      dropMet(unmet, shown(table));
    }
    if (!unmet.isEmpty()) {
      dropMet(unmet, stored(table));
    }
    if (!unmet.isEmpty()) {
      throw new RefusedException(
          """
          %s does not have what the job's target.properties say of %s. Varve sets them only in a \
          table that it creates. Change the job to match, or run:
            %s"""
              .formatted(table.name(), String.join(", ", unmet.keySet()), remedy(table, unmet)));
    }
  }

  /** Costs no Spark job, but has no comment, and hides values that look like credentials. */
  private static Map<String, String> shown(DeltaStore table) {
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Row row : table.spark().sql("SHOW TBLPROPERTIES " + table.identifier()).collectAsList()) {
      properties.put(row.getAs("key"), row.getAs("value"));
    }
    return properties;
  }

  private static Map<String, String> stored(DeltaStore table) {
    Row detail = table.detail();
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    properties.putAll(detail.<String, String>getJavaMap(detail.fieldIndex("properties")));
    Optional.ofNullable(detail.<String>getAs("description"))
        .ifPresent(it -> properties.put("comment", it));
    return properties;
  }

  private static void dropMet(Map<String, String> wanted, Map<String, String> found) {
    wanted.entrySet().removeIf(it -> isMet(it.getKey(), it.getValue(), found.get(it.getKey())));
  }

  /** Delta raises a protocol as features need it, and spells its own settings in its own way. */
  private static boolean isMet(String name, String wanted, @Nullable String found) {
    String setting = ColumnNames.fold(name);
    if (found == null || setting.startsWith("delta.feature.")) {
      return found != null;
    }
    if (setting.matches("delta\\.min(reader|writer)version")) {
      return NumberUtils.toInt(found) >= NumberUtils.toInt(wanted);
    }
    return setting.startsWith("delta.")
        ? StringUtils.deleteWhitespace(wanted).equalsIgnoreCase(StringUtils.deleteWhitespace(found))
        : wanted.equals(found);
  }

  private static String remedy(DeltaStore table, Map<String, String> unmet) {
    List<String> clauses = new ArrayList<>();
    Map<String, String> plain = new TreeMap<>();
    unmet.forEach(
        (name, value) -> {
          if (ColumnNames.fold(name).startsWith(CONSTRAINT)) {
            String constraint = ColumnNames.quote(name.substring(CONSTRAINT.length()));
            clauses.add("DROP CONSTRAINT IF EXISTS " + constraint);
            clauses.add("ADD CONSTRAINT " + constraint + " CHECK (" + value + ")");
          } else {
            plain.put(name, value);
          }
        });
    if (!plain.isEmpty()) {
      clauses.add(DeltaStore.setting(plain));
    }
    return clauses.stream()
        .map(clause -> "ALTER TABLE " + table.identifier() + " " + clause)
        .collect(joining("\n  "));
  }
}
