package dev.varve.source;

import dev.varve.job.Job;
import dev.varve.model.Input;
import java.time.LocalDate;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/**
 * Finds the files that were loaded in another folder, and have since been moved.
 *
 * @param path the source's
 */
record Moves(Job job, String path, InputHistory history, Listing listing) {

  /**
   * The input that this one was before it moved.
   *
   * @param rewritten the paths that hold something else than they did
   */
  Optional<Input> origin(Input input, Set<String> rewritten) {
    if (input.size() == 0) {
      return Optional.empty();
    }
    return history.twins(input).stream()
        .filter(twin -> !twin.name().equals(input.name()) && saysTheSame(twin, input))
        .filter(twin -> rewritten.contains(twin.name()) || listing.hasLeft(twin, input.name()))
        .findFirst();
  }

  /**
   * Rows without times say something new when they are sent again. But on an object store a move
   * gives a new time too, so then the folders and what came in between have to tell.
   */
  private boolean saysTheSame(Input twin, Input input) {
    if (PathPattern.isDated(path)) {
      return day(twin).equals(day(input));
    }
    return Objects.requireNonNull(job.changes()).effectiveAt() != null
        || DataFile.sameTime(twin.modified(), input.modified())
        || movedWithItsFolder(new Path(twin.name()), new Path(input.name()))
        || history
            .lastOfFileName(input)
            .map(last -> Objects.equals(last.digest(), input.digest()))
            .orElse(true);
  }

  /** Day 1 of February is not day 1 of January moved, though their folders have one name. */
  private boolean movedWithItsFolder(Path from, Path to) {
    boolean sourceMoved = !from.toString().startsWith(new Path(PathPattern.root(path)) + "/");
    return from.getParent().getName().equals(to.getParent().getName())
        && (sourceMoved || from.depth() != to.depth());
  }

  private LocalDate day(Input input) {
    return LocalDate.ofInstant(input.asOf(), job.timezone());
  }
}
