package dev.varve.job;

import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Node.Mapping;
import dev.varve.job.Node.Pair;
import dev.varve.job.Node.Scalar;
import dev.varve.job.Node.Sequence;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lays a job's settings over those that its folder shares. */
final class Defaults {

  private static final List<String> SOURCES =
      List.of("snapshots", "changes", "timelines", "joined");
  private static final List<String> LOCATED =
      List.of("target", "snapshots", "changes", "timelines");

  /** Sections whose entries each describe one column, and so make sense only whole. */
  private static final List<String> BY_COLUMN = List.of("columns", "types");

  private Defaults() {}

  static Mapping under(Mapping job, Mapping defaults) {
    // Shared settings for snapshots must not give snapshots to a job that lists only changes.
    List<String> unused =
        job.hasAny(SOURCES)
            ? SOURCES.stream().filter(it -> job.get(it) == null).toList()
            : List.of();
    Mapping shared = defaults.without(unused);
    // A join reads no rows that could be set aside.
    shared = job.get("joined") == null ? shared : shared.without(List.of("bad_rows"));
    Pair key = job.get("key") != null ? job.get("key") : defaults.get("key");
    // What is an attribute in other dimensions may be the key of this one, and so take no role.
    List<String> keys = key == null ? List.of() : names(key.value());
    return merge(job, asShared(withoutRoles(shared, keys)), "");
  }

  private static Mapping withoutRoles(Mapping defaults, List<String> columns) {
    Pair entry = defaults.get("columns");
    if (entry == null || !(entry.value() instanceof Mapping roles)) {
      return defaults;
    }
    Map<String, Pair> all = new LinkedHashMap<>(defaults.entries());
    all.put("columns", new Pair(entry.place(), entry.name(), roles.without(columns)));
    return new Mapping(defaults.place(), all);
  }

  private static Mapping asShared(Mapping defaults) {
    Map<String, Pair> all = new LinkedHashMap<>(defaults.entries());
    all.replaceAll(
        (name, it) -> {
          Node value = it.value() instanceof Mapping section ? asShared(section) : it.value();
          return new Pair(it.place(), it.name(), value, true);
        });
    return new Mapping(defaults.place(), all);
  }

  private static List<String> names(Node node) {
    if (node instanceof Sequence list) {
      return list.items().stream().flatMap(it -> names(it).stream()).toList();
    }
    return node instanceof Scalar name ? List.of(name.text().strip()) : List.of();
  }

  private static Mapping merge(Mapping own, Mapping shared, String section) {
    Mapping base = LOCATED.contains(section) ? withoutOtherLocations(shared, own) : shared;
    Map<String, Pair> merged = new LinkedHashMap<>(base.entries());
    own.entries()
        .forEach(
            (name, entry) ->
                merged.merge(name, entry, (below, above) -> over(above, below, section)));
    return new Mapping(own.place(), merged);
  }

  private static Pair over(Pair own, Pair shared, String section) {
    if (!BY_COLUMN.contains(section)
        && own.value() instanceof Mapping above
        && shared.value() instanceof Mapping below) {
      return new Pair(own.place(), own.name(), merge(above, below, ColumnNames.fold(own.name())));
    }
    return own;
  }

  /** A job's own {@code table} replaces a shared {@code path}, and what goes with a path. */
  private static Mapping withoutOtherLocations(Mapping shared, Mapping own) {
    if (!own.hasAny(SourceSettings.LOCATIONS)) {
      return shared;
    }
    Mapping rest =
        shared.without(
            SourceSettings.LOCATIONS.stream().filter(it -> own.get(it) == null).toList());
    return own.get("path") == null ? rest.without(List.of("format", "options")) : rest;
  }
}
