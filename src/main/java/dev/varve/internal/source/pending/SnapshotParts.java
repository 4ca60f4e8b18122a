package dev.varve.internal.source.pending;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.source.files.Format;
import dev.varve.internal.source.files.PathMatch;
import dev.varve.internal.source.files.PathPattern;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers what a path matches into snapshots: one for each time and scope. */
record SnapshotParts(SourceListing listing, PathPattern pattern) {

  /** What a snapshot's path says, and the path by which all its files are listed. */
  record Gathered(String path, Instant time, Map<String, String> scope) {}

  /** In the order of their first matches. */
  List<Gathered> gather(List<PathMatch> matches) {
    Set<String> growing =
        listing.files().matchesToCome(pattern.withoutParts(), listing.job().timezone()).stream()
            .map(PathMatch::siblings)
            .collect(toSet());
    String within = pattern.parts();
    return matches.stream()
        .collect(
            groupingBy(it -> List.of(listing.time(it), it.scope()), LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(
            parts ->
                new Gathered(
                    path(parts, within, growing), listing.time(parts.get(0)), parts.get(0).scope()))
        .toList();
  }

  /** A lone file goes by its own name, which is what the ledger may know. */
  private String path(List<PathMatch> parts, String within, Set<String> growing) {
    String all = parts.get(0).siblings() + within;
    boolean lone =
        parts.size() == 1
            && !growing.contains(parts.get(0).siblings())
            && listing.history().lastAtPath(listing.history().snapshotKind(), all).isEmpty();
    if (lone || (parts.size() == 1 && all.equals(parts.get(0).path() + within))) {
      return parts.get(0).path() + within;
    }
    if (!areParts(parts)) {
      Instant time = listing.time(parts.get(0));
      throw new RefusedException(
          "%s are each a snapshot of %s. Remove all but one. The parts of one snapshot lie in one folder, or differ only in what * stands for."
              .formatted(
                  parts.stream().map(PathMatch::path).collect(joining(" and ")),
                  !pattern.isDated()
                      ? parts.get(0).scope()
                      : pattern.isTimed() ? time : listing.day(time)));
    }
    return all;
  }

  /**
   * Not so two spellings of a date, a file beside its copy or its packed form, or folders that are
   * each marked as complete.
   */
  private boolean areParts(List<PathMatch> parts) {
    String siblings = parts.get(0).siblings();
    List<String> paths = parts.stream().map(PathMatch::path).toList();
    Set<String> stems = paths.stream().map(Format::stem).collect(toSet());
    if (stems.size() < paths.size()
        || (paths.size() > 1 && stems.contains(Format.stem(siblings.replace("*", ""))))) {
      return false;
    }
    List<PathMatch> listed =
        listing.files().matches(new PathPattern(siblings), listing.job().timezone());
    return listed.stream().map(PathMatch::path).toList().equals(paths)
        && paths.stream().filter(listing.files()::hasSuccess).count() < 2;
  }
}
