package dev.varve.internal.plan.member;

import dev.varve.internal.history.Values;
import dev.varve.internal.history.Version;
import dev.varve.internal.plan.member.PlannerInput.Event;
import org.jspecify.annotations.Nullable;

/** Takes what is to be written of members, each known by its business key. */
public interface MemberOutput {

  /** A row that is set aside. One that was sound in itself has values instead of raw text. */
  record Reject(String source, String reason, @Nullable String raw, @Nullable Values values) {}

  /** The row is yet to get its surrogate key. */
  void insert(Values key, Version row);

  void update(Values key, long id, Version row);

  void remove(Values key, Version row);

  void event(Values key, Event event);

  void reject(@Nullable Values key, Reject reject);
}
