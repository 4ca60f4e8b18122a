package dev.varve.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.varve.model.Counts;
import dev.varve.model.PastLoad;
import dev.varve.model.PastLoad.Action;
import dev.varve.model.RefusedException;
import dev.varve.table.Commit;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One commit of the dimension, as the ledger and the commit's metadata hold it in JSON.
 *
 * @param varve the format version
 * @param loadId 0 for an undo
 * @param attempt unique to one try at a load; side rows count only if theirs was committed
 * @param basedOn the version that the work was planned on, or that an undo went back to; -1 is the
 *     time before the table
 * @param work null for an undo
 */
@JsonPropertyOrder("varve")
public record Entry(
    @JsonProperty("varve") int varve,
    @JsonProperty("load_id") long loadId,
    @JsonProperty("attempt") String attempt,
    @JsonProperty("based_on") long basedOn,
    @JsonProperty("delta_version") long deltaVersion,
    @JsonProperty("committed_at") Instant committedAt,
    @JsonProperty("table_id") String tableId,
    @JsonProperty("work") @Nullable Work work) {

  static final int FORMAT = 2;

  private static final String PREFIX = "{\"varve\":";

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .registerModule(new JavaTimeModule())
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);

  /** The entry that a commit carries, completed with what was not known before it was made. */
  static Optional<Entry> in(Commit commit, String tableId) {
    return Optional.ofNullable(commit.metadata())
        .filter(text -> text.startsWith(PREFIX))
        .map(Entry::parse)
        .map(it -> it.at(commit, tableId));
  }

  /** The entry of a commit that took the table back to a version. */
  static Entry undo(Commit commit, long restoredTo, String tableId) {
    return new Entry(FORMAT, 0, "", restoredTo, commit.version(), commit.at(), tableId, null);
  }

  /** The metadata of a commit that takes the table back to before its first load. */
  public static String undoOfAll() {
    return new Entry(FORMAT, 0, UUID.randomUUID().toString(), -1, 0, Instant.now(), "", null)
        .toJson();
  }

  private Entry at(Commit commit, String table) {
    return new Entry(varve, loadId, attempt, basedOn, commit.version(), commit.at(), table, work);
  }

  static Entry parse(String json) {
    try {
      JsonNode tree = JSON.readTree(json);
      if (tree.path("varve").asInt() > FORMAT) {
        throw new RefusedException(
            "This dimension was loaded by a newer Varve, in format %s. Upgrade Varve."
                .formatted(tree.path("varve")));
      }
      return JSON.treeToValue(tree, Entry.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException("An entry of the ledger cannot be read: " + e.getMessage(), e);
    }
  }

  String toJson() {
    return JSON.valueToTree(this).toString();
  }

  public Action action() {
    return work == null ? Action.UNDO : work.action();
  }

  public PastLoad toPastLoad(boolean undone) {
    return work == null
        ? new PastLoad(
            null,
            Action.UNDO,
            committedAt,
            deltaVersion,
            null,
            List.of(),
            List.of(),
            Counts.NONE,
            Map.of(),
            false)
        : new PastLoad(
            loadId,
            work.action(),
            committedAt,
            deltaVersion,
            work.asOf(),
            work.inputs(),
            work.skipped(),
            work.counts(),
            work.changesByColumn(),
            undone);
  }
}
