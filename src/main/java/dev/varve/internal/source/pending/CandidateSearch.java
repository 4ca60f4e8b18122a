package dev.varve.internal.source.pending;

import dev.varve.internal.source.Frames;
import dev.varve.internal.source.delta.DeltaReader;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.files.PathPattern;
import dev.varve.job.Location;
import dev.varve.model.Input;
import dev.varve.model.Input.Kind;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Lists what the sources hold, each beside what the ledger has under its name. */
record CandidateSearch(
    SparkSession caller,
    SparkSession spark,
    LoadOptions options,
    InputHistory history,
    FileListing listing,
    SnapshotTimes times) {

  /** All that a location holds, as one input. */
  Candidate whole(Kind kind, Location location, Instant asOf) {
    if (location instanceof Location.Path path) {
      return whole(kind, path.path(), asOf);
    }
    return candidate(
        DeltaReader.find(caller, spark, location)
            .map(table -> table.input(kind, asOf))
            .orElseGet(() -> Input.named(kind, Frames.name(location), asOf)),
        null);
  }

  private Candidate whole(Kind kind, String path, Instant asOf) {
    if (listing.isDelta(path)) {
      return candidate(DeltaReader.at(spark, path).input(kind, asOf), null);
    }
    PathContents contents = listing.contents(path);
    return candidate(contents.input(kind, path, asOf), contents);
  }

  /**
   * The snapshots of a {@code {date}} path, oldest first.
   *
   * @param before hears of the one before them, if an as-of leaves that out
   */
  List<Candidate> datedSnapshots(String path, Consumer<Input> before) {
    String parts = PathPattern.parts(path);
    String pattern = path.substring(0, path.length() - parts.length());
    boolean mayBeNone =
        proved(Kind.SNAPSHOT) && (options.asOf() == null || times.job().changes() != null);
    SortedMap<LocalDate, List<String>> all = byDate(pattern, mayBeNone);
    SortedMap<LocalDate, List<String>> wanted = wanted(all, pattern, mayBeNone);
    if (!wanted.isEmpty() && !wanted.firstKey().equals(all.firstKey())) {
      LocalDate day = all.headMap(wanted.firstKey()).lastKey();
      String name = all.getOrDefault(day, List.of()).get(0) + parts;
      before.accept(whole(Kind.SNAPSHOT, name, times.of(day, name)).input());
    }
    List<Candidate> found = new ArrayList<>();
    for (Map.Entry<LocalDate, List<String>> it : wanted.entrySet()) {
      String name = onlyOne(it.getKey(), it.getValue()) + parts;
      found.add(whole(Kind.SNAPSHOT, name, times.of(it.getKey(), name)));
    }
    return found;
  }

  /** The change files of a {@code {date}} path, oldest first. */
  List<Candidate> datedChanges(String pattern, Consumer<String> notReady) {
    boolean mayBeNone = proved(Kind.CHANGES);
    List<Candidate> found = new ArrayList<>();
    wanted(byDate(pattern, mayBeNone), pattern, mayBeNone)
        .forEach(
            (day, paths) ->
                paths.forEach(it -> found.addAll(oneByOne(it, times.midnight(day), notReady))));
    // An empty file may be one whose writing has only just begun, or one that takes back its rows.
    return found.stream().filter(it -> !isEmptyFile(it) || it.last() != null).toList();
  }

  /** The change files at an undated path. */
  List<Candidate> changes(String path, Instant asOf, Consumer<String> notReady) {
    if (proved(Kind.CHANGES) && listing.isEmptyPrefix(path)) {
      return List.of();
    }
    return oneByOne(path, asOf, notReady).stream().filter(it -> !isEmptyFile(it)).toList();
  }

  private List<Candidate> oneByOne(String path, Instant asOf, Consumer<String> notReady) {
    if (listing.isDelta(path)) {
      return List.of(whole(Kind.CHANGES, path, asOf));
    }
    PathContents contents = listing.contents(path);
    Set<String> uncommitted = contents.uncommitted();
    List<Candidate> found = new ArrayList<>();
    for (DataFile file : contents.files()) {
      if (uncommitted.stream().anyMatch(id -> file.path().contains("-tid-" + id + "-"))) {
        notReady.accept(file.path() + " is not ready: its writer has not committed it.");
      } else {
        // The folders of change files give no columns.
        PathContents alone =
            PathContents.of(new DataFile(file.path(), file.size(), file.modified(), Map.of()));
        found.add(candidate(alone.input(Kind.CHANGES, file.path(), asOf), alone));
      }
    }
    return found;
  }

  private static boolean isEmptyFile(Candidate candidate) {
    return candidate.contents() != null && candidate.input().size() == 0;
  }

  private Candidate candidate(Input input, @Nullable PathContents contents) {
    return new Candidate(input, contents, history.lastAtPath(input).orElse(null));
  }

  /** Once a path has proved right, a day without files or an archived folder is no fault. */
  private boolean proved(Kind kind) {
    return history.recorded().stream().anyMatch(it -> it.kind() == kind && it.size() > 0);
  }

  private SortedMap<LocalDate, List<String>> byDate(String pattern, boolean mayBeNone) {
    SortedMap<LocalDate, List<String>> found =
        mayBeNone && listing.isEmptyPrefix(pattern) ? new TreeMap<>() : listing.byDate(pattern);
    if (found.isEmpty() && !mayBeNone) {
      throw new RefusedException(
          "Nothing matches %s. Check the path: {date} stands for a date such as 2026-03-14 or 20260314.%s"
              .formatted(pattern, passedOver()));
    }
    return found;
  }

  /** With an as-of, the paths of its day alone. */
  private SortedMap<LocalDate, List<String>> wanted(
      SortedMap<LocalDate, List<String>> found, String pattern, boolean mayBeNone) {
    if (options.asOf() == null) {
      return found;
    }
    LocalDate day = times.day(options.asOf());
    if (!found.containsKey(day) && !mayBeNone) {
      throw new RefusedException(
          "Nothing matches %s for %s; the dates there run from %s to %s. Wait for the file, or leave LoadOptions.asOf out to load what is there.%s"
              .formatted(pattern, day, found.firstKey(), found.lastKey(), passedOver()));
    }
    return found.subMap(day, day.plusDays(1));
  }

  private String passedOver() {
    List<String> names = listing.passedOver();
    return names.isEmpty() ? "" : " %s was passed over.".formatted(names.get(names.size() - 1));
  }

  private static String onlyOne(LocalDate day, List<String> paths) {
    if (paths.size() > 1) {
      throw new RefusedException(
          "%s are each a snapshot of %s. Remove all but one, or put the parts of one snapshot in a folder."
              .formatted(String.join(" and ", paths), day));
    }
    return paths.get(0);
  }
}
