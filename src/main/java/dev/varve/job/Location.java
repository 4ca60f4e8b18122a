package dev.varve.job;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a source's rows come from. */
public sealed interface Location {

  /** What Spark's reader is given. */
  default Map<String, String> options() {
    return Map.of();
  }

  /**
   * A file, a folder or a Delta table on any Hadoop file system.
   *
   * @param path absolute; may hold {@code {date}}
   * @param format in lower case, or null to go by what the path holds
   */
  record Path(String path, @Nullable String format, Map<String, String> options)
      implements Location {
    public Path {
      options = Map.copyOf(options);
    }

    /** Names the options without their values, any of which may be a credential. */
    @Override
    public String toString() {
      return "Path[" + path + ", " + format + ", " + options.keySet() + "]";
    }
  }

  /** A table or view in a catalog. */
  record Table(String name) implements Location {}

  /** A Spark SQL query. */
  record Query(String sql) implements Location {}

  /** A database, by Spark's JDBC options. Credentials in the URL become options of their own. */
  record Jdbc(Map<String, String> options) implements Location {
    public Jdbc {
      options = Map.copyOf(JdbcUrl.withoutCredentials(options));
    }

    /** Names the options without their values, any of which may be a credential. */
    @Override
    public String toString() {
      return "Jdbc" + options.keySet();
    }
  }
}
