package dev.varve.internal.source.pending;

import dev.varve.internal.source.files.PathContents;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Judges snapshot folders, oldest first: one that lacks a part would close the part's members. */
final class SnapshotReadiness {

  /**
   * By scope and as-of, whether the snapshots' writer left a {@code _SUCCESS} file in those days.
   */
  private final Map<Map<String, String>, NavigableMap<Instant, Boolean>> success = new HashMap<>();

  private final SourceListing listing;

  SnapshotReadiness(SourceListing listing) {
    this.listing = listing;
    for (Input snapshot : listing.history().snapshots()) {
      if (snapshot.parts() != null) {
        success(snapshot).put(snapshot.asOf(), snapshot.parts().success());
      }
    }
  }

  /** Leaves out the snapshots that are being written, unless the run is for one of them. */
  List<Candidate> among(List<Candidate> snapshots) {
    LoadOptions options = listing.options();
    List<Candidate> ready = new ArrayList<>();
    for (Candidate it : snapshots) {
      Optional<String> obstacle = Optional.empty();
      if (it.looksKnown() && !listing.reloads()) {
        note(it.input());
      } else if (options.skip().stream().noneMatch(day -> listing.isDated(it.input(), day))) {
        obstacle = obstacle(it);
      }
      if (obstacle.isPresent() && (options.asOf() != null || options.source() != null)) {
        throw new RefusedException(obstacle.get());
      }
      if (obstacle.isPresent() && listing.job().timelines() != null && snapshots.size() > 1) {
        listing
            .notReady()
            .add(
                obstacle.get()
                    + " Timelines apply in date order, so later dates wait for it. To go on without it, use LoadOptions.skip "
                    + listing.day(it.input().asOf())
                    + ".");
        break;
      }
      obstacle.ifPresentOrElse(listing.notReady()::add, () -> ready.add(it));
    }
    return ready;
  }

  /** Takes note of a folder that is not to be loaded, where the ledger knows no better. */
  void note(Input snapshot) {
    if (snapshot.parts() != null && (snapshot.parts().success() || !expectsSuccess(snapshot))) {
      success(snapshot).putIfAbsent(snapshot.asOf(), snapshot.parts().success());
    }
  }

  /** Why a snapshot cannot be loaded yet, if it cannot. */
  private Optional<String> obstacle(Candidate candidate) {
    Input input = candidate.input();
    PathContents contents = candidate.contents();
    if (contents == null || !contents.folder()) {
      return Optional.empty();
    }
    Optional<String> obstacle = contents.unfinished(input.name());
    if (obstacle.isEmpty()
        && !contents.hasSuccess()
        && expectsSuccess(input)
        && !listing.options().force()) {
      return Optional.of(
          "%s is not ready: it has no _SUCCESS file, though the snapshot before it had one. Run again when its writer has finished; if that no longer leaves one, run once with LoadOptions.force."
              .formatted(input.name()));
    }
    if (obstacle.isEmpty()) {
      success(input).put(input.asOf(), contents.hasSuccess());
    }
    return obstacle;
  }

  private NavigableMap<Instant, Boolean> success(Input snapshot) {
    return success.computeIfAbsent(snapshot.scope(), it -> new TreeMap<>());
  }

  private boolean expectsSuccess(Input snapshot) {
    Map.Entry<Instant, Boolean> before = success(snapshot).floorEntry(snapshot.asOf());
    return before != null && before.getValue();
  }
}
