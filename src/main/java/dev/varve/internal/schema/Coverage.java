package dev.varve.internal.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The observations of many members at once: snapshots and truncates. They are kept in the ledger,
 * and leave no event for each member.
 *
 * @param held null unless timelines were loaded
 */
public record Coverage(
    @JsonProperty("snapshots") List<LoadedSnapshot> snapshots,
    @JsonProperty("truncates") List<Truncate> truncates,
    @JsonProperty("held") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Held held) {

  public static final Coverage NONE = new Coverage(List.of(), List.of(), null);

  /**
   * What is held after a load of timelines, whichever load first held it.
   *
   * @param loadId that load, whose events name the members
   * @param due by the name of the input that gave them, when the first of its starts or ends is due
   */
  public record Held(
      @JsonProperty("load_id") long loadId, @JsonProperty("due") Map<String, Instant> due) {}

  /**
   * A change that deletes every member.
   *
   * @param order as in {@link EventOrder}
   */
  public record Truncate(
      @JsonProperty("at") Instant at,
      @JsonProperty("order") List<@Nullable String> order,
      @JsonProperty("load_id") long loadId,
      @JsonProperty("file") @Nullable String file)
      implements Serializable {}
}
