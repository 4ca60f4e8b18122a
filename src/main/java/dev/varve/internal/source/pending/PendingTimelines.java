package dev.varve.internal.source.pending;

import dev.varve.job.Location;
import dev.varve.model.Input;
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
}
