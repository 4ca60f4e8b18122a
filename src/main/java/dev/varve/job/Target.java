package dev.varve.job;

import dev.varve.internal.text.ColumnNames;
import java.util.List;
import java.util.Map;

/**
 * Where a dimension is stored.
 *
 * @param name an absolute path with no trailing slash, or a catalog name as SQL spells it
 * @param properties Delta table properties, which Varve gives a table that it creates and requires
 *     of any other
 */
public record Target(Kind kind, String name, Map<String, String> properties) {

  /** What the names of a dimension's ledger, events, rejects and revisions end in. */
  public static final List<String> SIBLINGS =
      List.of("_varve_loads", "_varve_events", "_varve_rejects", "_varve_revisions");

  /** How a target is addressed. */
  public enum Kind {
    PATH,
    TABLE
  }

  public Target {
    properties = Map.copyOf(properties);
  }

  /** Whether a path or a name is one that Varve gives to a sibling table. */
  public static boolean isSibling(String name) {
    return SIBLINGS.stream().anyMatch(ColumnNames.fold(name).replace("`", "")::endsWith);
  }

  /** The table beside this one whose name ends in {@code suffix}. */
  public Target sibling(String suffix) {
    boolean quoted = kind == Kind.TABLE && name.endsWith("`");
    String sibling = quoted ? name.substring(0, name.length() - 1) + suffix + "`" : name + suffix;
    return new Target(kind, sibling, Map.of());
  }
}
