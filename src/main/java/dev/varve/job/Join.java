package dev.varve.job;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code joined}: the dimensions whose join over time it keeps.
 *
 * @param base the path of the job file whose members these are
 */
public record Join(String base, List<Partner> with) {
  /** The columns in which the join's rows have their ranges. */
  public static final Source.Ranges RANGES =
      new Source.Ranges("_varve_from", "_varve_to", Layout.End.EXCLUSIVE);

  /**
   * A dimension that adds columns to the base.
   *
   * @param job the path of its job file
   * @param by for each base column, the key column that it holds; none if both have the same key
   * @param columns for each attribute to take, its name in the join; null for all as they are
   * @param surrogateKey the name under which its surrogate key is taken too
   */
  public record Partner(
      String job,
      Map<String, String> by,
      @Nullable Map<String, String> columns,
      @Nullable String surrogateKey) {
    public Partner {
      by = Collections.unmodifiableMap(new LinkedHashMap<>(by));
      columns = columns == null ? null : Collections.unmodifiableMap(new LinkedHashMap<>(columns));
    }
  }

  public Join {
    with = List.copyOf(with);
  }

  /** The job files of the base, and then of the others. */
  public List<String> inputs() {
    return Stream.concat(Stream.of(base), with.stream().map(Partner::job)).toList();
  }
}
