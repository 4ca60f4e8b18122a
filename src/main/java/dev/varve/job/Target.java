package dev.varve.job;

import java.util.Map;

/**
 * Where a dimension is stored.
 *
 * @param name an absolute path with no trailing slash, or a catalog name as SQL spells it
 * @param properties Delta table properties, for a table that Varve creates
 */
public record Target(Kind kind, String name, Map<String, String> properties) {

  /** How a target is addressed. */
  public enum Kind {
    PATH,
    TABLE
  }

  public Target {
    properties = Map.copyOf(properties);
  }

  /** The table beside this one whose name ends in {@code suffix}. */
  public Target sibling(String suffix) {
    boolean quoted = kind == Kind.TABLE && name.endsWith("`");
    String sibling = quoted ? name.substring(0, name.length() - 1) + suffix + "`" : name + suffix;
    return new Target(kind, sibling, Map.of());
  }
}
