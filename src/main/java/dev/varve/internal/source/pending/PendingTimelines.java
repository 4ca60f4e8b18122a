package dev.varve.internal.source.pending;

import static java.util.stream.Collectors.joining;

import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the timelines that a run has to load: the new ones, and then those whose held ranges are
 * due.
 *
 * @param due by the name of an input, since when
 */
record PendingTimelines(SourceListing listing, NewInputFilter filter, Map<String, Instant> due) {

  List<Input> at(Location location) {
    PendingSnapshots exports = new PendingSnapshots(listing, filter);
    List<Input> again =
        due.entrySet().stream()
            .flatMap(it -> again(new Input.Due(it.getKey(), it.getValue()), exports, location))
            .sorted(Comparator.comparing(Input::asOf))
            .toList();
    List<Input> fresh = exports.at(location, !again.isEmpty());
    List<String> names = fresh.stream().map(Input::name).toList();
    return Stream.concat(fresh.stream(), again.stream().filter(it -> !names.contains(it.name())))
        .toList();
  }

  /** The input that a name held, if the source still has it under any name. */
  private Stream<Input> again(Input.Due due, PendingSnapshots exports, Location location) {
    Optional<Input> loaded = listing.history().lastRead(due.heldAs());
    return loaded.stream()
        .flatMap(it -> exports.inPlaceOf(it, location).stream())
        .filter(it -> !it.isOpaque())
        .flatMap(it -> filter.ifAsBefore(it.against(loaded)).stream())
        .map(it -> it.withDue(due));
  }

  /** An older export would put its members' histories back to what was known then. */
  void refuseOlderThanLoaded(List<Input> pending) {
    Input newest =
        listing.history().snapshots().stream().max(Comparator.comparing(Input::asOf)).orElse(null);
    if (newest == null) {
      return;
    }
    boolean byDay = isDated() && !Source.isTimed(listing.job().timelines(), options().source());
    Instant limit = byDay ? listing.midnight(listing.day(newest.asOf())) : newest.asOf();
    List<Input> older =
        pending.stream().filter(it -> it.due() == null && it.asOf().isBefore(limit)).toList();
    if (older.isEmpty()) {
      return;
    }
    String skips =
        older.stream()
            .map(it -> "LoadOptions.skip " + listing.day(it.asOf()))
            .distinct()
            .collect(joining(" "));
    throw new RefusedException(
        "%s%s is older than %s, which is loaded, and would put its members' histories back to what was known then. Nothing was loaded. %s; to load it all the same, use LoadOptions.force."
            .formatted(
                described(older.get(0)),
                older.size() == 1 ? "" : ", like %d more,".formatted(older.size() - 1),
                described(newest),
                isDated()
                    ? "To go on without it, run once with " + skips
                    : "Give a later LoadOptions.asOf"));
  }

  private String described(Input input) {
    return "%s (as of %s)".formatted(input.name(), input.asOf());
  }

  private boolean isDated() {
    return Source.isDated(listing.job().timelines(), options().source());
  }

  private LoadOptions options() {
    return listing.options();
  }
}
