package dev.varve.model;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How facts find their versions. Start from {@link #at(String)} or {@link #byKey()}.
 *
 * @param at the facts' column of dates or times, which a table without versions does not need
 * @param keys for each fact column that is not named as the dimension's, the key column it holds
 * @param column where the surrogate key goes; null for its name in the dimension
 * @param infer insert a placeholder for each key that the dimension has not seen
 */
public record LookupOptions(
    @Nullable String at, Map<String, String> keys, @Nullable String column, boolean infer) {

  public LookupOptions {
    keys = Map.copyOf(keys);
  }

  public static LookupOptions at(String column) {
    return new LookupOptions(column, Map.of(), null, false);
  }

  /** For a table without versions, where the key alone decides. */
  public static LookupOptions byKey() {
    return new LookupOptions(null, Map.of(), null, false);
  }

  public LookupOptions withKey(String factColumn, String keyColumn) {
    Map<String, String> more = new LinkedHashMap<>(keys);
    more.put(factColumn, keyColumn);
    return new LookupOptions(at, more, column, infer);
  }

  public LookupOptions withColumn(@Nullable String column) {
    return new LookupOptions(at, keys, column, infer);
  }

  public LookupOptions withInfer(boolean infer) {
    return new LookupOptions(at, keys, column, infer);
  }
}
