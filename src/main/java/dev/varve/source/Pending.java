package dev.varve.source;

import dev.varve.job.Job;
import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.Input.Kind;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Decides what a run has to load, from what the sources hold and what the ledger remembers. */
final class Pending {

  private final SparkSession caller;
  private final SparkSession spark;
  private final Job job;
  private final LoadOptions options;
  private final List<Input> loaded;
  private final Map<List<Object>, Input> lastByName = new HashMap<>();
  private final Map<List<Object>, List<Input>> byFile;
  private final Listing listing;
  private final Instant asOf;

  Pending(
      SparkSession caller, SparkSession spark, Job job, LoadOptions options, List<Input> loaded) {
    this.caller = caller;
    this.spark = spark;
    this.job = job;
    this.options = options;
    this.loaded = loaded;
    this.byFile = loaded.stream().collect(Collectors.groupingBy(Pending::identity));
    this.listing = new Listing(spark.sessionState().newHadoopConf());
    this.asOf = options.asOfOrNow();
    loaded.forEach(input -> lastByName.put(List.of(input.kind(), input.name()), input));
  }

  List<Input> inputs() {
    Source snapshots = job.snapshots();
    Source changes = job.changes();
    String path = options.source();
    if (path != null) {
      if (snapshots != null && changes != null) {
        throw new InvalidJobException(
            "--source replaces a job's only source, but %s has both snapshots and changes. Set the path in the job file instead."
                .formatted(job.name()));
      }
      Location given = new Location.Path(path, null, Map.of());
      return changes != null ? changes(changes, given) : snapshots(given);
    }
    Location snapshotsAt = snapshots == null ? null : snapshots.location();
    Location changesAt = changes == null ? null : changes.location();
    if (snapshotsAt == null && changesAt == null) {
      throw new InvalidJobException(
          "%s names no source. Give snapshots or changes a path, table, query or jdbc, or pass --source."
              .formatted(job.name()));
    }
    List<Input> inputs = new ArrayList<>();
    if (snapshotsAt != null) {
      inputs.addAll(snapshots(snapshotsAt));
    }
    if (changes != null && changesAt != null) {
      inputs.addAll(changes(changes, changesAt));
    }
    return inputs;
  }

  /** For each date to skip, its snapshot, or if none is pending its change files. */
  List<Input> toSkip(List<Input> pending) {
    List<Input> skipped = new ArrayList<>();
    for (LocalDate day : options.skip()) {
      List<Input> files = pending.stream().filter(it -> isDated(it, day)).toList();
      if (files.isEmpty() && loaded.stream().noneMatch(it -> isDated(it, day))) {
        throw new InvalidJobException(
            "--skip %s: %s has no file of that date in a {date} path.".formatted(day, job.name()));
      }
      files.stream().filter(it -> it.kind() == files.get(0).kind()).forEach(skipped::add);
    }
    return skipped;
  }

  private boolean isDated(Input input, LocalDate day) {
    Source source = input.kind() == Kind.SNAPSHOT ? job.snapshots() : job.changes();
    String pattern = options.source();
    if (pattern == null && source != null && source.location() instanceof Location.Path path) {
      pattern = path.path();
    }
    return pattern != null && Listing.isDated(pattern) && input.asOf().equals(start(day));
  }

  private List<Input> snapshots(Location location) {
    if (location instanceof Location.Path path && Listing.isDated(path.path())) {
      // What a * matches inside a dated folder is the parts of one snapshot.
      int folder = path.path().indexOf('/', path.path().lastIndexOf("{date}"));
      String parts =
          folder > 0 && path.path().indexOf('*', folder) > 0 ? path.path().substring(folder) : "";
      String pattern = path.path().substring(0, path.path().length() - parts.length());
      boolean mayBeNone =
          proved(Kind.SNAPSHOT) && (options.asOf() == null || job.changes() != null);
      return dated(pattern, mayBeNone).entrySet().stream()
          .map(
              it ->
                  whole(
                      Kind.SNAPSHOT,
                      onlyOne(it.getKey(), it.getValue()) + parts,
                      start(it.getKey())))
          .filter(it -> askedForAgain() || isNew(it))
          .toList();
    }
    Input input = whole(Kind.SNAPSHOT, location);
    if (options.source() != null) {
      boolean repeat = lastSnapshot(asOf).filter(input::equals).isPresent();
      return repeat && !askedForAgain() ? List.of() : List.of(input);
    }
    refuseBackdating(input);
    boolean repeat =
        !isOpaque(location, input)
            && lastSnapshot(null).filter(it -> sameContent(it, input)).isPresent();
    return repeat && !askedForAgain() ? List.of() : List.of(input);
  }

  private List<Input> changes(Source source, Location location) {
    if (source.changeFeed()) {
      return ChangeFeed.pending(caller, spark, location, loaded, asOf, options.force());
    }
    if (location instanceof Location.Path path && Listing.isDated(path.path())) {
      return dated(path.path(), proved(Kind.CHANGES)).entrySet().stream()
          .flatMap(it -> it.getValue().stream().flatMap(at -> oneByOne(at, start(it.getKey()))))
          .filter(it -> askedForAgain() || isNew(it))
          .toList();
    }
    boolean timeless = source.effectiveAt() == null;
    boolean given = options.source() != null;
    boolean redated = timeless && options.asOf() != null && given;
    List<Input> inputs =
        (location instanceof Location.Path path
                ? oneByOne(path.path(), asOf)
                : Stream.of(whole(Kind.CHANGES, location)))
            .filter(it -> isOpaque(location, it) || isNew(it) || (redated && !it.equals(last(it))))
            .toList();
    if (timeless && !given) {
      inputs.forEach(this::refuseBackdating);
    }
    return inputs;
  }

  /** Once a path has proved right, a day without files or an archived folder is no fault. */
  private boolean proved(Kind kind) {
    return loaded.stream().anyMatch(it -> it.kind() == kind && it.size() > 0);
  }

  /** The paths that a pattern matches by date; with an as-of, those of its day alone. */
  private SortedMap<LocalDate, List<String>> dated(String pattern, boolean mayBeNone) {
    SortedMap<LocalDate, List<String>> found = listing.byDate(pattern);
    if (found.isEmpty() && !mayBeNone) {
      throw new RefusedException(
          "Nothing matches %s. Check the path: {date} stands for a date such as 2026-03-14 or 20260314."
              .formatted(pattern));
    }
    if (options.asOf() == null) {
      return found;
    }
    LocalDate day = LocalDate.ofInstant(asOf, job.timezone());
    if (!found.containsKey(day) && !mayBeNone) {
      throw new RefusedException(
          "Nothing matches %s for %s; the dates there run from %s to %s. Wait for the file, or leave --as-of out to load what is there."
              .formatted(pattern, day, found.firstKey(), found.lastKey()));
    }
    return found.subMap(day, day.plusDays(1));
  }

  private static String onlyOne(LocalDate day, List<String> paths) {
    if (paths.size() > 1) {
      throw new RefusedException(
          "%s are each a snapshot of %s. Remove all but one, or put the parts of one snapshot in a folder."
              .formatted(String.join(" and ", paths), day));
    }
    return paths.get(0);
  }

  private Input whole(Kind kind, Location location) {
    if (location instanceof Location.Path path) {
      return whole(kind, path.path(), asOf);
    }
    return DeltaSource.find(caller, spark, location)
        .map(table -> table.input(kind, asOf))
        .orElseGet(() -> Input.named(kind, Frames.name(location), asOf));
  }

  private Input whole(Kind kind, String path, Instant time) {
    return listing.isDelta(path)
        ? DeltaSource.at(spark, path).input(kind, time)
        : DataFile.input(kind, path, time, listing.files(path));
  }

  /** An empty file holds no change, and may be one whose writing has only just begun. */
  private Stream<Input> oneByOne(String path, Instant time) {
    if (listing.isDelta(path)) {
      return Stream.of(whole(Kind.CHANGES, path, time));
    }
    return listing.files(path).stream()
        .filter(file -> file.size() > 0)
        .map(file -> DataFile.input(Kind.CHANGES, file.path(), time, List.of(file)));
  }

  private void refuseBackdating(Input input) {
    // Another file may be dated ahead, or was skipped for a mistyped date.
    Optional<Instant> newest =
        loaded.stream()
            .filter(it -> it.name().equals(input.name()) || it.asOf().isBefore(Instant.now()))
            .map(Input::asOf)
            .max(Comparator.naturalOrder());
    if (!options.force() && newest.isPresent() && asOf.isBefore(newest.get())) {
      throw new RefusedException(
          "%s shows the present, but the as-of %s is older than the newest loaded, %s. To load an old extract, name it with --source or a {date} path; to backdate these rows, use --force."
              .formatted(input.name(), asOf, newest.get()));
    }
  }

  private Optional<Input> lastSnapshot(@Nullable Instant at) {
    return loaded.stream()
        .filter(it -> it.kind() == Kind.SNAPSHOT && (at == null || it.asOf().equals(at)))
        .reduce((earlier, later) -> later);
  }

  private boolean askedForAgain() {
    return options.force() && options.asOf() != null;
  }

  private boolean isNew(Input input) {
    Input last = last(input);
    return last == null ? !wasMoved(input) : !sameContent(last, input);
  }

  /** Whether the file was loaded in another folder, which it has left or is just spelt anew. */
  private boolean wasMoved(Input input) {
    return input.size() > 0
        && byFile.getOrDefault(identity(input), List.of()).stream()
            .filter(it -> it.asOf().equals(input.asOf()) || input.asOf().equals(asOf))
            .anyMatch(it -> listing.isGoneOrSame(it.name(), input.name()));
  }

  private static List<Object> identity(Input input) {
    String fileName = input.name().substring(input.name().lastIndexOf('/') + 1);
    return List.of(input.kind(), fileName, input.size(), input.modified());
  }

  private @Nullable Input last(Input input) {
    return lastByName.get(List.<Object>of(input.kind(), input.name()));
  }

  /** A query or a database cannot tell whether it has changed. */
  private static boolean isOpaque(Location location, Input input) {
    return !(location instanceof Location.Path) && input.version() == null;
  }

  private static boolean sameContent(Input one, Input other) {
    return one.name().equals(other.name())
        && one.size() == other.size()
        && one.modified() == other.modified()
        && Objects.equals(one.tableId(), other.tableId())
        && Objects.equals(one.version(), other.version());
  }

  private Instant start(LocalDate day) {
    return day.atStartOfDay(job.timezone()).toInstant();
  }
}
