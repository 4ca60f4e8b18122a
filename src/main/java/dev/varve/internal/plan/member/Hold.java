package dev.varve.internal.plan.member;

import dev.varve.internal.plan.member.PlannerInput.Event;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.EventOrder;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * What is yet to come of one member's timeline. Its values stay in the source, but an end needs
 * none, and so takes effect even if the source drops the member.
 *
 * @param input the name of the one that gave the timeline
 * @param start the first range that is held, if there is one
 * @param end when the member is next absent, if it is to be
 */
record Hold(String input, @Nullable Instant start, @Nullable Instant end) {

  static Hold of(Event event) {
    Function<Integer, @Nullable Instant> time =
        i -> event.detail().get(i) == null ? null : EventOrder.time(event.detail().get(i));
    return new Hold(String.valueOf(event.file()), time.apply(0), time.apply(1));
  }

  /** Empty if nothing is held. */
  Optional<Event> toEvent(long loadId) {
    List<@Nullable String> times =
        Arrays.asList(
            start == null ? null : EventOrder.number(start),
            end == null ? null : EventOrder.number(end));
    return Optional.ofNullable(ObjectUtils.min(start, end))
        .map(due -> new Event(EventColumns.Kind.HELD, due, times, loadId, input));
  }
}
