package dev.varve.job;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code snapshots} or {@code changes}. The last four settings are for changes only.
 *
 * @param location null where the rows are handed over as a DataFrame or with {@code --source}
 */
public record Source(
    @Nullable Location location,
    Map<String, String> rename,
    @Nullable String where,
    Map<String, String> select,
    @Nullable String effectiveAt,
    List<String> orderBy,
    @Nullable String deleteWhen,
    boolean changeFeed) {

  /** Takes rows as they come. */
  public static final Source PLAIN =
      new Source(null, Map.of(), null, Map.of(), null, List.of(), null, false);

  public Source {
    rename = Map.copyOf(rename);
    select = Collections.unmodifiableMap(new LinkedHashMap<>(select));
    orderBy = List.copyOf(orderBy);
  }
}
