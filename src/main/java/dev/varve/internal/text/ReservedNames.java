package dev.varve.internal.text;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The names that Delta and Spark give to working columns of their own, beside a table's. Delta
 * creates a table that has one, and fails only when a row is changed.
 */
public final class ReservedNames {

  /** Those of the reader and of MERGE, with those that Varve adds to the latter's source. */
  private static final Pattern TAKEN =
      Pattern.compile(
          "_row_id_|_file_name_|_row_dropped_|_(source|target)_row_present_"
              + "|_(update|insert|delete)_condition_\\d+_"
              + "|__delta_internal_(is_row_deleted|row_index)|_tmp_metadata_row_index"
              + "|_varve_(action|never)",
          Pattern.CASE_INSENSITIVE);

  /** The columns that a change feed adds to a table's. */
  public static final List<String> OF_CHANGE_FEED =
      List.of("_change_type", "_commit_version", "_commit_timestamp");

  private ReservedNames() {}

  /** Those of {@code columns} that a table with these properties cannot have. */
  public static List<String> taken(Collection<String> columns, Map<String, String> properties) {
    boolean feed = isOn(properties, "delta.enableChangeDataFeed");
    Set<String> ofFeed = ColumnNames.setOf(OF_CHANGE_FEED);
    ofFeed.add("__is_cdc");
    return columns.stream()
        .filter(it -> TAKEN.matcher(it).matches() || (feed && ofFeed.contains(it)))
        .toList();
  }

  public static boolean isOn(Map<String, String> properties, String name) {
    return properties.entrySet().stream()
        .anyMatch(it -> it.getKey().equalsIgnoreCase(name) && Boolean.parseBoolean(it.getValue()));
  }
}
