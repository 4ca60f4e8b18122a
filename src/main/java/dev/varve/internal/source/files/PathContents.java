package dev.varve.internal.source.files;

import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * What a listing found at a path.
 *
 * @param hidden the paths that are no data, among which writers leave their markers
 * @param folder whether the path can hold several files
 */
public record PathContents(List<DataFile> files, List<String> hidden, boolean folder) {

  /** What Hadoop's shell, distcp, Flink and the committers of Spark keep while they write. */
  private static final Pattern IN_PROGRESS =
      Pattern.compile(
          "_temporary|__magic.*|\\.spark-staging-.*|[^.].*\\._COPYING_|\\.distcp\\.tmp\\..*|\\.[^.].*\\.inprogress(?!.*\\.crc$).*");

  /** Databricks writes files in place, between a marker of this name and one that commits them. */
  private static final String STARTED = "_started_";

  /** A change file by itself. Its folders give no columns. */
  public static PathContents alone(DataFile file) {
    DataFile plain = new DataFile(file.path(), file.size(), file.modified(), Map.of());
    return new PathContents(List.of(plain), List.of(), false);
  }

  public static String fileName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public Input input(Input.Kind kind, String name, Instant asOf) {
    Input all = DataFile.input(kind, name, asOf, files);
    return folder ? all.withParts(new Input.Parts(listing(), hasSuccess())) : all;
  }

  public boolean hasSuccess() {
    return hidden.stream().anyMatch(it -> fileName(it).equals("_SUCCESS"));
  }

  /** Says why the files are not all there yet, if a writer's marker shows that. */
  public Optional<String> unfinished(String name) {
    return hidden.stream()
        .filter(it -> IN_PROGRESS.matcher(fileName(it)).matches())
        .findFirst()
        .or(() -> openWrites().stream().findFirst())
        .map(
            marker ->
                "%s is not ready: %s shows that it is not completely written. Run again when its writer has finished; if that has failed, write it again and delete the marker."
                    .formatted(name, marker));
  }

  /** True of the files that Databricks has written, but not yet committed. */
  public Predicate<DataFile> uncommitted() {
    List<String> marks =
        openWrites().stream()
            .map(it -> "-tid-" + fileName(it).substring(STARTED.length()) + "-")
            .toList();
    return file -> marks.stream().anyMatch(file.path()::contains);
  }

  private List<String> openWrites() {
    Set<String> all = Set.copyOf(hidden);
    return hidden.stream()
        .filter(it -> fileName(it).startsWith(STARTED))
        .filter(it -> !all.contains(it.replaceFirst(STARTED + "([^/]*)$", "_committed_$1")))
        .toList();
  }

  /** Refuses unless these are still the files, and all the files, of an input. */
  public void requireToBe(Input input) {
    if (!looksSame(input, input(input.kind(), input.name(), input.asOf()))) {
      throw DataFile.changed(input.name());
    }
    Optional<String> unfinished = unfinished(input.name());
    if (unfinished.isPresent()) {
      throw new RefusedException(unfinished.get());
    }
  }

  private String listing() {
    return digest(files.stream().map(it -> it.path() + " " + it.size() + " " + it.modified()));
  }

  /** Whether two inputs are alike in all that can be told without reading them. */
  public static boolean looksSame(Input one, Input other) {
    return one.size() == other.size()
        && DataFile.sameTime(one.modified(), other.modified())
        && Objects.equals(one.tableId(), other.tableId())
        && Objects.equals(one.version(), other.version())
        && (one.parts() == null
            || other.parts() == null
            || one.parts().listing().equals(other.parts().listing()));
  }

  /** A short digest of some lines, in whatever order. */
  public static String digest(Stream<String> lines) {
    return DigestUtils.sha256Hex(lines.sorted().collect(Collectors.joining("\n"))).substring(0, 24);
  }
}
