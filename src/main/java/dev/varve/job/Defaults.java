package dev.varve.job;

import dev.varve.job.Node.Entry;
import dev.varve.job.Node.Mapping;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lays a job's settings over those that its folder shares. */
final class Defaults {

  private static final List<String> SOURCES = List.of("snapshots", "changes");
  private static final List<String> LOCATED = List.of("target", "snapshots", "changes");

  /** Sections whose entries each describe one column, and so make sense only whole. */
  private static final List<String> BY_COLUMN = List.of("columns", "types");

  private Defaults() {}

  static Mapping under(Mapping job, Mapping defaults) {
    // Shared settings for snapshots must not give snapshots to a job that lists only changes.
    List<String> unused =
        job.hasAny(SOURCES)
            ? SOURCES.stream().filter(it -> job.get(it) == null).toList()
            : List.of();
    return merge(job, defaults.without(unused), "");
  }

  private static Mapping merge(Mapping own, Mapping shared, String section) {
    Mapping base = LOCATED.contains(section) ? withoutOtherLocations(shared, own) : shared;
    Map<String, Entry> merged = new LinkedHashMap<>(base.entries());
    own.entries()
        .forEach(
            (name, entry) ->
                merged.merge(name, entry, (below, above) -> over(above, below, section)));
    return new Mapping(own.place(), merged);
  }

  private static Entry over(Entry own, Entry shared, String section) {
    if (!BY_COLUMN.contains(section)
        && own.value() instanceof Mapping above
        && shared.value() instanceof Mapping below) {
      return new Entry(own.place(), own.name(), merge(above, below, Mapping.fold(own.name())));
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
